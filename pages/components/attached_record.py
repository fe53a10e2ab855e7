"""The saved models and the list of plots that a visitor has given to one page."""

from dataclasses import dataclass, field

from forest_core import InputError
from forest_core.analysis.attachments import Attachments, PlotList
from forest_core.analysis.saved import SavedModel
from pages.components.upload import Upload


@dataclass(eq=False)
class AttachedRecord:
    use: str  # what the models are for: `using` or `current`
    models: dict[str, tuple[SavedModel, ...]] = field(default_factory=dict)  # by the name of their file or page
    plots: PlotList | None = None
    trouble: dict[str, InputError] = field(default_factory=dict)  # of the last `model` or `plots` that was offered

    @property
    def attachments(self) -> Attachments:
        models = tuple(model for own in self.models.values() for model in own)
        return Attachments(models, (), self.plots) if self.use == "using" else Attachments((), models, self.plots)

    def __bool__(self) -> bool:
        return bool(self.models or self.plots)

    def remove(self, name: str) -> None:
        self.models.pop(name, None)
        self.trouble.pop("model", None)

    def take_plot_list(self, upload: Upload | None) -> None:
        """One that cannot be read changes nothing."""
        try:
            self.plots = PlotList.open(upload.content, upload.name) if upload else None
            self.trouble.pop("plots", None)
        except InputError as error:
            self.trouble["plots"] = error
