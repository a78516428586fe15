// @ts-check
// Keeps the page current and sends its forms. The server draws every page; this
// only patches what differs, so focus, typed text and open folds stay.
(() => {
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "";
  const byID = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const keyOf = (/** @type {Node} */ node) => node.nodeName + (node instanceof Element ? node.getAttribute("id") ?? "" : "");
  const holdsDraft = (/** @type {Node} */ node) =>
    node instanceof Element && [...node.querySelectorAll("textarea")].some((field) => field.value !== field.defaultValue);

  /** @type {(old: Node, fresh: Node) => void} */
  function patch(old, fresh) {
    if (old.isEqualNode(fresh)) return;
    if (!(old instanceof Element && fresh instanceof Element)) {
      old.nodeValue = fresh.nodeValue;
      return;
    }
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === old.getAttribute(name)) continue;
      if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
    /** @type {Map<string, ChildNode[]>} */
    const spare = new Map();
    for (const child of old.childNodes) spare.set(keyOf(child), [...(spare.get(keyOf(child)) ?? []), child]);
    const wanted = [...fresh.childNodes].map((child) => {
      const kept = spare.get(keyOf(child))?.shift();
      if (kept) patch(kept, child);
      return kept ?? child;
    });
    for (const child of [...spare.values()].flat()) if (!holdsDraft(child)) child.remove();
    // Moving a node takes the focus from it, so the others move around that one.
    /** @type {ChildNode | null} */
    let next = null;
    for (const child of wanted.reverse()) {
      const placed = child.parentNode === old && (child.nextSibling === next || child.contains(document.activeElement));
      if (!placed) old.insertBefore(child, next);
      next = child;
    }
  }

  const waiting = () => [...document.querySelectorAll(".item")].map((item) => item.id).join();
  let asked = 0, shifted = -Infinity, fade = 0;

  async function refresh() {
    const turn = ++asked;
    const page = await fetch(location.href).then((reply) => reply.text(), () => "");
    if (turn !== asked) return;
    const fresh = new DOMParser().parseFromString(page, "text/html").getElementById("main");
    byID("offline").hidden = fresh !== null;
    if (!fresh) return;
    const before = waiting();
    patch(byID("main"), fresh);
    if (waiting() !== before) shifted = performance.now();
  }

  /** @type {(text: string, ok: boolean) => void} */
  function say(text, ok) {
    Object.assign(byID("said"), { textContent: text, className: ok ? "" : "bad" });
    clearTimeout(fade);
    fade = window.setTimeout(() => byID("said").replaceChildren(), ok ? 6000 : 20000);
  }

  document.addEventListener("submit", async (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.method !== "post") return;
    event.preventDefault();
    if (form.ariaBusy) return;
    // A click must not land on an item that has only just slid under the pointer.
    if (form.closest(".item") && performance.now() - shifted < 700) return say(byID("said").dataset.shifted ?? "", false);
    const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
    form.ariaBusy = "true";
    try {
      const reply = await fetch(form.action, { method: "POST", body });
      say(await reply.text(), reply.ok);
      if (reply.ok) {
        form.reset();
        form.closest("details")?.removeAttribute("open");
      }
    } catch {
      say(byID("said").dataset.silent ?? "", false);
    }
    await refresh();
    form.ariaBusy = null;
    if (document.activeElement === document.body) byID("main").focus({ preventScroll: true });
  });

  document.addEventListener("keydown", (event) => {
    const search = document.querySelector("input[type=search]");
    if (event.key !== "/" || !(search instanceof HTMLElement) || document.activeElement?.matches("input, textarea")) return;
    event.preventDefault();
    search.focus();
  });

  document.addEventListener("DOMContentLoaded", async () => {
    byID("theme").addEventListener("click", () => {
      const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      localStorage.setItem("theme", (root.dataset.theme = dark ? "light" : "dark"));
    });
    // A page that is slow to draw is asked for less often.
    for (let pause = 2000; ; ) {
      await new Promise((wake) => setTimeout(wake, pause));
      const began = performance.now();
      if (!document.hidden) await refresh();
      pause = Math.max(2000, 5 * (performance.now() - began));
    }
  });
})();
