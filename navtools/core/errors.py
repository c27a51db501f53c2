"""The one error that users see."""


class NavError(Exception):
    """Something that the user can put right. The message is one line: the cause, then the cure.

    Any other exception is a bug and keeps its traceback.
    """
