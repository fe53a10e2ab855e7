"""What is said about a model that is given to a run."""

from enum import unique

from forest_core.findings import Wording


@unique
class Text(Wording):
    not_a_model = "This is not a model of Forest Workbench. Choose the model.json that a fit wrote."
    recipe_for_a_model = "This is a recipe, which repeats a fit on its file. Choose the model.json of that run."
    damaged_model = "This model file is damaged, or was changed after it was saved. Use the original, or save it again."
    model_too_large = "A model file can have at most {limit_mb} MB. Choose the model.json that a fit wrote."
    newer_model = (
        "This model has format version {version}, which version {app_version} of Forest Workbench does not know. "
        "Upgrade it."
    )
    model_of_another_analysis = "This is a model of the analysis “{analysis}”. Here one of {wanted} is needed."
    model_predicts_otherwise = (
        "This model does not give the trial answers that were saved with it, so it is not used. Use the original "
        "file; if this is it, please report it."
    )
    result_of_another_kind = "The result that was given as a model is of an analysis whose models cannot be used here."
    no_such_model = "“{name}” is neither a file nor the key of a shipped equation. Those are: {keys}."
    open_question = "{question} Save the file so that it leaves no doubt, such as with one sheet and in UTF-8."
    one_model_only = "Only one model can be used here, and {count} were given."
    takes_no_model = "The {analysis} analysis takes no saved model."
    used_in_an_inventory = (
        "A saved model of {analysis} is put to work by the inventory analysis. To let it join this contest instead, "
        "give it as `current`."
    )
    takes_no_plot_list = "Only the inventory analysis takes a list of plots or stands."
    no_contest = "Nothing is fitted in this run, so there is no contest for a `current` model to join."
    fixed_by_the_model = (
        "With this saved model, `{name}` is settled or has no use. Leave it out, or run without the model."
    )
    recipe_needs_attachments = "The recipe was made with {names}. Give {flag} again, or run without the recipe."
    two_current_models = "Both a saved model and `current_coefficients` were given as your model. Give one of them."
