"""The Streamlit front end: a page's address, its controls, and the forms that write."""
