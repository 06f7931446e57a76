"""The build hook that compiles the command into the wheel. GOOS and GOARCH choose another platform."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so one Linux wheel serves glibc and musl.
PLATFORMS = {
    ("linux", "amd64"): "manylinux2014_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux2014_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


class BinaryHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # a checkout finds the command on PATH
        system, machine = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split()
        name = "ridge.exe" if system == "windows" else "ridge"
        self.folder = tempfile.TemporaryDirectory()
        binary, repository = Path(self.folder.name, name), Path(self.root).parent
        subprocess.run(
            ["go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/ridge"],
            cwd=repository,
            env={**os.environ, "CGO_ENABLED": "0"},
            check=True,
        )
        build_data["force_include"] |= {str(binary): f"ridge/bin/{name}", str(repository / "LICENSE"): "ridge/LICENSE"}
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{PLATFORMS[system, machine]}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            self.folder.cleanup()
