// Moves the key from the address into this origin's storage, and adds it to
// every form that posts to this origin.
(() => {
  const address = new URL(location.href);
  const given = address.searchParams.get("key");
  if (given) {
    localStorage.setItem("gate-key", given);
    address.searchParams.delete("key");
    history.replaceState(null, "", address);
  }
  document.addEventListener("formdata", (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    // A field named "action" or "method" hides the property, so read the attributes.
    const target = new URL(form.getAttribute("action") ?? "", location.href);
    if (form.getAttribute("method")?.toLowerCase() === "post" && target.origin === location.origin) {
      /** @type {FormDataEvent} */ (event).formData.set("gate-key", localStorage.getItem("gate-key") ?? "");
    }
  }, true);
})();
