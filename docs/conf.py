"""Sphinx's settings for the manual. Build it with `make docs`."""

project = "spine_lab"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_copybutton"]

myst_heading_anchors = 3
default_role = "code"

autodoc_default_options = {
    "members": True,
    "exclude-members": "model_config",
    "inherited-members": "BaseModel, Env, tuple, list, BaseException",
}
autodoc_member_order = "bysource"
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented"
autoclass_content = "both"
add_module_names = False
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "spine_lab"
html_show_copyright = False
