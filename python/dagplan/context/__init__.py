"""The array contexts. Importing them checks for a newer pytato and arraycontext than PyPI has."""

from dagplan.libraries import require

require("pytato", "trace_call")
require("arraycontext", "NumpyArrayContext")
