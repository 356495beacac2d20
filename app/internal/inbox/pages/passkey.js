{
  // Asks the server for a challenge, has a passkey answer it, and sends the form with the answer.
  const form = document.currentScript.closest("form");
  const trouble = document.getElementById("trouble");
  const causes = {
    NotAllowedError: "No passkey answered: it was cancelled, took too long or could not verify you, or this device has none of yours.",
    InvalidStateError: "This device has one of your passkeys already.",
    SecurityError: "This page is open at another origin than the inbox's own.",
  };
  const ceremonies = {
    create: options => navigator.credentials.create({publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options)}),
    get: options => navigator.credentials.get({publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options)}),
  };
  form.addEventListener("submit", async event => {
    event.preventDefault();
    trouble.hidden = true;
    try {
      if (!window.PublicKeyCredential?.parseRequestOptionsFromJSON) throw new Error("This browser is too old for passkeys here, or the page is not on https.");
      const reply = await fetch(form.action + "/challenge", {method: "POST", headers: {Accept: "application/json"}, body: new URLSearchParams(new FormData(form))});
      if (!reply.ok) throw new Error(await reply.text());
      form.elements.answer.value = JSON.stringify(await ceremonies[form.dataset.challenge](await reply.json()));
      form.submit();
    } catch (error) {
      trouble.textContent = causes[error.name] ?? error.message;
      trouble.hidden = false;
    }
  });
}
