"""Helpers for wording messages."""


def reason(error: BaseException) -> str:
    """The cause of an error in words, without its number or path."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return text[0].lower() + text[1:]


def printable(text: str) -> str:
    """The text with line breaks and control characters replaced by spaces."""
    return "".join(character if character.isprintable() else " " for character in text)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
