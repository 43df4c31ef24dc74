"""What Minne does on the side, such as committing hand edits. The command line prints it."""

import logging

logger = logging.getLogger("minne_git")


def notify(sentence: str) -> None:
    logger.warning("%s", sentence)
