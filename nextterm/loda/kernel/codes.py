"""The numbers that programs and the interpreter agree on: operations, operand modes, outcomes and limits."""

from enum import IntEnum, auto


class Op(IntEnum):
    """Arithmetic comes first, grouped by its cost. The interpreter compares against this order."""

    MOV = 0
    ADD = auto()
    SUB = auto()
    TRN = auto()
    EQU = auto()
    NEQ = auto()
    LEQ = auto()
    GEQ = auto()
    MIN = auto()
    MAX = auto()
    BAN = auto()
    BOR = auto()
    BXO = auto()
    # One multiplication or division
    MUL = auto()
    DIV = auto()
    MOD = auto()
    DIF = auto()
    DGR = auto()
    # One division for each digit
    DGS = auto()
    DIR = auto()
    LEX = auto()
    # Other loops
    GCD = auto()
    POW = auto()
    BIN = auto()
    FAC = auto()
    LOG = auto()
    NRT = auto()
    # No arithmetic
    LPB = auto()
    LPE = auto()
    SEQ = auto()
    PRG = auto()
    CLR = auto()
    FIL = auto()
    ROL = auto()
    ROR = auto()
    NOP = auto()
    DBG = auto()


class Mode(IntEnum):
    CONSTANT = 0
    DIRECT = auto()
    INDIRECT = auto()
    LARGE = auto()  # a constant beyond LARGEST; the operand is its key in `Program.large`


class Status(IntEnum):
    """How a run ended."""

    OK = 0
    DIVISION_BY_ZERO = auto()
    UNDEFINED = auto()
    BAD_ADDRESS = auto()
    CONSTANT_TARGET = auto()
    MALFORMED = auto()
    NO_SUCH_PROGRAM = auto()
    BROKEN_PROGRAM = auto()
    BELOW_OFFSET = auto()
    RECURSION = auto()
    # From here on the program may be right, and only asks too much.
    OVERFLOW = auto()
    TOO_LARGE = auto()
    STEP_LIMIT = auto()
    WORK_LIMIT = auto()
    MEMORY_LIMIT = auto()
    STACK_LIMIT = auto()
    NESTING_LIMIT = auto()
    OUT_OF_REACH = auto()

    @property
    def is_limit(self) -> bool:
        return self >= Status.OVERFLOW


class Service(IntEnum):
    """What the interpreter asks of Python besides large arithmetic. Each maps two integers to one."""

    CONSTANT = len(Op)
    LOCATE = auto()
    CLASSIC = auto()
    REMEMBER = auto()
    RECALL = auto()
    OUTPUT = auto()
    DEBUG = auto()


# The columns of a program's array, which has a row for each instruction
OP, TARGET_MODE, TARGET, SOURCE_MODE, SOURCE = range(5)
COLUMNS = 5

# A word holds numbers up to this size itself. The words below -LARGEST name faults and larger numbers.
LARGEST = 2**63 - 2**32

# The limits of the language
MAX_BITS = 3840
LAST_CELL = 2000
MAX_LOOPS = 100
FIRST_SUBPROGRAM = 15 << 48

# The limits of this implementation
CELLS = 8192
MAX_CALLS = 100
