"""The methods as scikit-learn estimators. Nothing else imports scikit-learn."""
