// Keeps the page up with the agent, without losing what the person has typed.
(() => {
  const { path = "", state = "" } = document.body.dataset;
  const news = /** @type {HTMLElement} */ (document.getElementById("news"));
  const { ended = "", replaced = "" } = news.dataset;
  const text = document.querySelector("textarea");
  const confirm = /** @type {HTMLButtonElement | null} */ (document.getElementById("confirm"));
  let sending = false;

  document.addEventListener("submit", (event) => {
    if (sending) event.preventDefault();
    sending = true;
  });
  addEventListener("pageshow", () => { sending = false; });

  document.getElementById("clear")?.addEventListener("click", () => {
    for (const option of document.querySelectorAll("input")) option.checked = false;
    text?.focus();
  });

  /** @returns {Promise<string | null>} the board's state, or null if nothing serves it */
  async function ask() {
    try {
      const response = await fetch(path + "/state");
      return response.ok ? await response.text() : null;
    } catch {
      return null;
    }
  }

  async function follow() {
    const now = await ask();
    let message = "";
    if (now === null) {
      message = ended;
    } else if (now !== state && text?.value) {
      message = replaced;
    } else if (now !== state && !sending) {
      location.replace(path);
    }
    if (!sending && news.textContent !== message) {
      news.textContent = message;
      if (message) news.scrollIntoView({ block: "nearest" });
    }
    if (confirm) confirm.disabled = now !== state;
    setTimeout(follow, 1000);
  }
  setTimeout(follow, 1000);
})();
