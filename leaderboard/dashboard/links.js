// Follow the app's own links without reloading it: Streamlit reruns a page when the history changes.
if (!window.marksheetLinks) {
  window.marksheetLinks = true;
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-page]");
    if (!link || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    history.pushState({}, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
    if (!link.classList.contains("stay")) document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
  });
}
