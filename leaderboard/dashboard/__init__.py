"""Shared Streamlit parts and Plotly figures."""
