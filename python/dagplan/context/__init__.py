"""The array contexts. Importing them checks for a newer pytato and arraycontext than PyPI has."""

from dagplan.libraries import require

require("pytato", "trace_call")
require("arraycontext.impl.pytato", "_BasePytatoArrayContext")
require("arraycontext.impl.pytato", "_preprocess_array_tags")
