// Follow the app's own links without reloading it: Streamlit reruns a page when the history changes.
if (!window.marksheetLinks) {
  window.marksheetLinks = true;
  // A page writes its defaults into the address. Only what the user did is a step for the Back button.
  let acted = false;
  for (const name of ["pointerdown", "keydown"]) document.addEventListener(name, () => (acted = true), true);
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    (acted ? push : history.replaceState.bind(history))(...entry);
    acted = false;
  };
  // On arrival that can happen before this script runs. Then Back passes over the address that was typed.
  const typed = performance.getEntriesByType("navigation")[0].name;
  if (typed !== location.href) {
    addEventListener("popstate", (event) => event.isTrusted && location.href === typed && history.back());
  }
  document.addEventListener("click", (event) => {
    const link = event.target.closest('.ms a[href^="./"]:not(.shown-picture)');
    if (!link || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    link.closest(".menu")?.removeAttribute("open");
    push({}, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
    if (!link.classList.contains("stay")) document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
  });
}
