"""What became of one case."""

from dataclasses import dataclass, field

from . import link

OK, UNSUPPORTED, ERROR = 0, 1, 3
NO_FAULT, INPUT_MODIFIED, BAD_OUTPUT = 0, 3, 4
MAX_MESSAGE_LENGTH = 1024


@dataclass
class Answer:
    status: int = OK
    stage: str = "prepare"
    message: str = ""
    fault: int = NO_FAULT
    fault_message: str = ""
    outputs: list[bytes] = field(default_factory=list)

    def encode(self) -> bytes:
        outcome = link.int32(self.status) + link.text(self.stage) + link.text(self.message)
        fault = link.int32(self.fault) + link.text(self.fault_message)
        return outcome + fault + link.listed(self.outputs) + link.text("")


def describe(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:MAX_MESSAGE_LENGTH]
