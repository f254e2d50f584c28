import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"compressing", "long_integers"},
    {"core", "files", "progress", "cache", "jit", "checkpoint", "scoring", "formats", "pretrained"},
    {"streams", "watchdog"},
    {"locking", "shards", "cluster", "journal"},
    {"download", "benchmark", "classics", "triangles", "transforms", "neural", "grammar", "loda"},
    {"rules", "lookup", "formula", "mining"},
    {"methods"},
    {"ranking", "choices", "predictor", "tables"},
    {"asking"},
    {"api", "cli", "experiment", "__init__", "__main__"},
]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


def test_imports_run_one_way():
    layer = {name: number for number, names in enumerate(LAYERS) for name in names}
    upward = {
        (str(path.relative_to(ROOT)), ".".join(name[:2]))
        for path in (ROOT / "nextterm").rglob("*.py")
        for name in imported(path)
        if name[0].startswith("exp")
        or (
            name[0] == "nextterm"
            and layer[name[1]] > layer[path.relative_to(ROOT).parts[1].removesuffix(".py")]
        )
    }
    assert not upward


def test_experiments_do_not_import_each_other():
    folders = {path.name for path in ROOT.glob("exp*_*")}
    for path in ROOT.glob("exp*_*/*.py"):
        assert {name[0] for name in imported(path)} & folders <= {path.parent.name}
