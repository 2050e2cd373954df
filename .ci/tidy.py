"""Runs clang-tidy on every source file of a build, skipping those that it has passed with the same content."""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@functools.cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def included_files(build: Path) -> dict[str, list[Path]]:
    """What each object file was made from, as the compiler told Ninja."""
    listing = subprocess.run(["ninja", "-C", build, "-t", "deps"], check=True, capture_output=True, text=True)
    blocks = [block.splitlines() for block in listing.stdout.split("\n\n") if block.strip()]
    return {block[0].split(": #deps")[0]: [build / line.strip() for line in block[1:]] for block in blocks}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a finished Ninja build")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--clang-tidy", required=True, help="its path, which stands for its version")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("files", nargs="*", type=Path, help="only what is compiled from these files")
    options = parser.parse_args()
    build = options.build.resolve()
    options.cache.mkdir(parents=True, exist_ok=True)
    includes = included_files(build)

    def made_from(entry: dict[str, str]) -> list[Path]:
        return includes.get(os.path.relpath(build / entry["output"], build), [])

    def check(entry: dict[str, str]) -> bool:
        key = hashlib.sha256((options.clang_tidy + entry["command"].replace(str(ROOT), "")).encode())
        for path in [ROOT / ".clang-tidy", *made_from(entry)]:
            key.update(digest_of(path))
        passed = options.cache / key.hexdigest()
        if made_from(entry) and passed.exists():
            return True
        # Warnings are the compiler's business; Clang's differ from GCC's.
        command = [options.clang_tidy, "--quiet", "-p", str(build), "--extra-arg=-w", entry["file"]]
        result = subprocess.run(command, check=False, capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
            return False
        passed.touch()
        return True

    entries = json.loads((build / "compile_commands.json").read_text())
    if wanted := {path.resolve() for path in options.files}:
        entries = [entry for entry in entries if any(path.resolve() in wanted for path in made_from(entry))]
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(check, entries))
    print(f"clang-tidy: {results.count(False)} of {len(results)} files have findings")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
