"""Why a request is not carried out. Each class has its HTTP status, and each message is safe to show the user."""


class Refusal(Exception):
    status = 409


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    """This is also the answer for anything that belongs to a project that the user may not see."""

    status = 404

    def __init__(self, what: str) -> None:
        super().__init__(f"There is no such {what}.")


class TooMany(Refusal):
    status = 429


class Unavailable(Refusal):
    status = 503


class Busy(Refusal):
    def __init__(self) -> None:
        super().__init__("A scan has the database to itself. Try again when it has ended.")
