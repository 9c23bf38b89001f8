"""Sentences, tables, figures and addresses, made from the actions' results. Nothing here imports Streamlit."""
