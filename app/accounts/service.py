"""Signing in, and adding and removing users."""

from contextlib import suppress
from datetime import timedelta

from app.accounts import passwords, tokens, users
from app.accounts.schemas import Account, Code, CreatedUser, IssuedToken, NewUser, Token
from app.accounts.tokens import User
from app.errors import NotFoundError, UnauthorizedError
from app.pages.eviction import forget_unwanted
from app.runtime import Runtime
from app.storage.database import Database
from app.storage.scope import Scope
from app.storage.tables import now
from app.storage.tables import tokens as token_rows

_NOTE_USE_EVERY = timedelta(hours=1)


async def authenticate(app: Runtime, secret: str, kind: tokens.Kind = "api") -> User | None:
    user = await app.db.glance(tokens.holder, secret, kind)
    if user:
        app.rates.spend("requests", user.id)
        if user.token_used_at is None or now() - user.token_used_at > _NOTE_USE_EVERY:
            await app.db.of(user.id).write(Scope.change, token_rows, user.token_id, used_at=now())
    return user


async def sign_in(app: Runtime, name: str, password: str, kind: tokens.Kind, token_name: str = "") -> IssuedToken:
    app.rates.try_sign_in(users.canonical(name))
    user = await app.db.read(users.find, name)
    if not await app.parsers.run(passwords.matches, password, user.password_hash if user else None) or user is None:
        raise UnauthorizedError("The name or the password is wrong. `fretcit users reset-password` sets a new one.")
    app.rates.signed_in(user.name)
    return await issue_token(app, user.id, user.name, token_name, kind)


async def redeem(app: Runtime, code: str, token_name: str, caller: str) -> IssuedToken:
    """`caller` is the address that the guesses are counted against."""
    app.rates.try_sign_in(("code", caller))
    if user := await app.db.read(tokens.holder, tokens.code_as_issued(code), "code"):
        with suppress(NotFoundError):  # somebody else has just used it
            await revoke(app, user, user.token_id)
            app.rates.signed_in(("code", caller))
            return await issue_token(app, user.id, user.name, token_name)
    raise UnauthorizedError("This code is wrong, used or expired. Get a new one from the dashboard.")


async def issue_token(app: Runtime, user_id: int, user_name: str, name: str, kind: tokens.Kind = "api") -> IssuedToken:
    issued = await app.db.of(user_id).write(tokens.issue, kind, name)
    return IssuedToken(id=issued.id, name=name, user=user_name, token=issued.secret)


async def issue_code(app: Runtime, user: User) -> Code:
    return await app.db.of(user.id).write(tokens.issue_code)


async def list_tokens(app: Runtime, user: User) -> list[Token]:
    return await app.db.of(user.id).read(tokens.api_tokens)


async def revoke(app: Runtime, user: User, token_id: str) -> None:
    await app.db.of(user.id).write(Scope.remove, token_rows, token_id)


async def add_user(app: Runtime, new: NewUser) -> CreatedUser:
    password_hash = await app.parsers.run(passwords.hash_password, new.password) if new.password else None
    token = await app.db.write(users.create_with_token, new.name, admin=new.admin, password_hash=password_hash)
    return CreatedUser(name=users.canonical(new.name), token=token)


async def list_users(app: Runtime) -> list[Account]:
    return await app.db.read(users.everyone)


async def set_password(app: Runtime, name: str, password: str) -> None:
    await app.db.write(users.set_password, name, await app.parsers.run(passwords.hash_password, password))


async def remove_user(db: Database, name: str) -> None:
    await db.write(users.delete, name)
    await forget_unwanted(db)
