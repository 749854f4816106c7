"""`coload users`: accounts for a shared server, the first admin among them."""

import sys
from argparse import Namespace
from getpass import getpass

from analytics.errors import InputError
from services.access import tokens, users
from services.cli.running import open_store


@open_store()
def add(options: Namespace) -> None:
    role = options.role or ("analyst" if users.any_users() else "admin")
    users.add_user(options.name, role, _password())
    print(f"Added {options.name} as {role}.")


@open_store()
def show(_: Namespace) -> None:
    for user in users.list_users():
        print(f"{user.name}\t{user.role}")


@open_store()
def set_role(options: Namespace) -> None:
    users.set_role(options.name, options.role)
    print(f"{options.name} is now {options.role}.")


@open_store()
def set_password(options: Namespace) -> None:
    labels = users.set_password(options.name, _password(), options.keep_tokens)
    print(f"The password is changed. The sessions of {options.name} have ended.")
    fate = "still works" if options.keep_tokens else "has ended, as --keep-tokens was not given"
    for label in labels:
        print(f"The API token '{label}' {fate}.")


@open_store()
def remove(options: Namespace) -> None:
    ended = users.remove_user(options.name)
    print(f"Removed {options.name}.")
    print(f"Guest links ended: {ended.guest_links}. API tokens ended: {ended.api_tokens}.")


@open_store()
def new_token(options: Namespace) -> None:
    print(tokens.new_api_token(options.label, options.name))


def _password() -> str:
    """Never an argument, which other users and the shell's history would see."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    if (password := getpass("Password: ")) != getpass("Again: "):
        raise InputError("The two passwords differ.")
    return password
