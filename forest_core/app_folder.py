"""Where `app.py`, `pages/`, `assets/` and `.streamlit/` are."""

from pathlib import Path


def app_folder() -> Path:
    """Inside the package when it came from a wheel, else the checkout around it."""
    package = Path(__file__).parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def method_note(analysis_key: str) -> str:
    """The short Markdown note that the page and the report both show."""
    return (app_folder() / "assets" / "methods" / f"{analysis_key}.md").read_text(encoding="utf-8")
