"""The instruction sets to which the benchmark can restrict Ammon and its peers.

As a script, it prints the instruction set that its --isa option selects and ignores other arguments. run.sh calls it
before anything is installed, so it imports only the standard library.
"""

import argparse
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

IS_X86_64 = platform.machine() == "x86_64"


@dataclass(frozen=True)
class InstructionSet:
    name: str  # the value of --isa and of the CMake variable AMMON_MAX_ISA
    march: str  # the compiler's -march value
    required_cpu_flags: frozenset[str] = frozenset()  # as /proc/cpuinfo spells them
    disabled_numpy_prefixes: tuple[str, ...] = ()  # of numpy's dispatch targets, whose names depend on its version
    openblas_core_type: str | None = None

    def make_numpy_environment(self, dispatch_targets: Iterable[str]) -> dict[str, str]:
        """Return the variables that restrict numpy, which was built with `dispatch_targets`, and its OpenBLAS."""
        disabled_targets = [target for target in dispatch_targets if target.startswith(self.disabled_numpy_prefixes)]
        environment = {"NPY_DISABLE_CPU_FEATURES": " ".join(disabled_targets)}
        if self.openblas_core_type:
            environment["OPENBLAS_CORETYPE"] = self.openblas_core_type
        return environment


AVX2_FLAGS = frozenset({"avx2", "bmi1", "bmi2", "f16c", "fma", "movbe"})
AVX512_FLAGS = AVX2_FLAGS | {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}
# In order of vector width. Other architectures have only the baseline, which restricts nothing there.
INSTRUCTION_SETS = (
    InstructionSet("baseline", "x86-64", frozenset(), ("AVX", "F16C", "FMA", "X86_V3", "X86_V4"), "Nehalem")
    if IS_X86_64
    else InstructionSet("baseline", "native"),
    InstructionSet("avx2", "x86-64-v3", AVX2_FLAGS, ("AVX512", "X86_V4"), "Haswell"),
    InstructionSet("avx512", "x86-64-v4", AVX512_FLAGS),
)


def read_cpuinfo_field(field_name: str) -> str:
    """Return the first processor's value of `field_name` in /proc/cpuinfo, or "" if there is no such field."""
    match = re.search(rf"^{field_name}\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else ""


def list_supported_instruction_sets() -> list[InstructionSet]:
    cpu_flags = set(read_cpuinfo_field("flags").split())
    return [isa for isa in INSTRUCTION_SETS if isa.required_cpu_flags <= cpu_flags]


def describe_processor() -> str:
    model_name = read_cpuinfo_field("model name") or platform.machine()
    return f"{model_name} (supports {', '.join(isa.name for isa in list_supported_instruction_sets())})"


def parse_instruction_set(name: str) -> InstructionSet:
    isa = next((isa for isa in INSTRUCTION_SETS if isa.name == name), None)
    if isa is None:
        expected_names = ", ".join(isa.name for isa in INSTRUCTION_SETS)
        raise argparse.ArgumentTypeError(f"unknown instruction set {name!r}; expected one of {expected_names}")
    if isa not in list_supported_instruction_sets():
        raise argparse.ArgumentTypeError(f"{name} is not supported by this processor: {describe_processor()}")
    return isa


def add_isa_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--isa",
        type=parse_instruction_set,
        default=list_supported_instruction_sets()[-1],
        metavar="{" + ",".join(isa.name for isa in INSTRUCTION_SETS) + "}",
        help="instruction set; default: the widest that the processor supports",
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.sh", add_help=False)
    add_isa_option(parser)
    options, _ = parser.parse_known_args()
    print(options.isa.name)


if __name__ == "__main__":
    main()
