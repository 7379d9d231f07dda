"""The methods by name: plain functions, estimators and the task behind JavaScript's `fit`."""
