// Sends dropped or picked files in chunks over the tus protocol, and resumes after any break.
(() => {
  const CHUNK = 8 * 2 ** 20;
  const MAX_FILES = 1000;
  const NO_SPACE = 507;
  let busy = false;

  class Refusal extends Error {}

  // The visitor may have gone to another page, while the upload carries on.
  const set = (id, props) => document.querySelector(".upload") && dash_clientside.set_props(id, props);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const megabytes = (bytes) => (bytes / 1e6).toLocaleString("en", { maximumFractionDigits: 1 });
  const memo = (file) => `upload:${file.name}:${file.size}:${file.lastModified}`;

  async function ask(method, url, headers, body) {
    const response = await fetch(url, { method, headers: { "Tus-Resumable": "1.0.0", ...headers }, body });
    if (response.ok || response.status === 404) return response;
    const mayPass = response.status === 409 || (response.status >= 500 && response.status !== NO_SPACE);
    if (mayPass) throw new Error(response.statusText);
    const reason = await response.json().catch(() => ({}));
    throw new Refusal(reason.error ?? `The server refused the upload (${response.status}).`);
  }

  // Where this file's upload is, and how much of it the server has.
  async function locate(file) {
    const known = localStorage.getItem(memo(file));
    const found = known && (await ask("HEAD", known));
    if (found?.ok) return [known, Number(found.headers.get("Upload-Offset"))];
    const name = btoa(String.fromCharCode(...new TextEncoder().encode(file.name)));
    const made = await ask("POST", "/uploads", { "Upload-Length": file.size, "Upload-Metadata": `filename ${name}` });
    localStorage.setItem(memo(file), made.headers.get("Location"));
    return [made.headers.get("Location"), 0];
  }

  async function send(file, report) {
    for (let wait = 500; ; wait = Math.min(2 * wait, 5000)) {
      try {
        let [url, offset] = await locate(file);
        while (offset < file.size) {
          report(offset);
          const chunk = await file.slice(offset, offset + CHUNK).arrayBuffer().catch(() => {
            throw new Refusal(`${file.name} cannot be read. If it is a folder, zip it first.`);
          });
          const headers = { "Upload-Offset": offset, "Content-Type": "application/offset+octet-stream" };
          const response = await ask("PATCH", url, headers, chunk);
          if (!response.ok) throw new Refusal(`The upload of ${file.name} was discarded.`);
          offset = Number(response.headers.get("Upload-Offset"));
        }
        return url.split("/").pop();
      } catch (error) {
        if (error instanceof Refusal) throw error;
        set("upload-text", { children: "The connection is down. The upload will go on when it is back." });
        await pause(wait);
      }
    }
  }

  async function upload(files, house) {
    if (busy || !files.length) return;
    busy = true;
    set("upload-problem", { hidden: true });
    const total = files.reduce((sum, file) => sum + file.size, 0);
    const ids = [];
    let before = 0;
    try {
      if (files.length > MAX_FILES) throw new Refusal(`The limit is ${MAX_FILES} files at once. Zip them first.`);
      for (const file of files) {
        const report = (offset) => {
          const children = `Uploading ${file.name}: ${megabytes(before + offset)} of ${megabytes(total)} MB`;
          set("upload-status", { hidden: false });
          set("upload-text", { children });
          set("upload-bar", { value: (100 * (before + offset)) / (total || 1) });
        };
        ids.push(await send(file, report));
        report(file.size);
        before += file.size;
      }
      files.forEach((file) => localStorage.removeItem(memo(file)));
      const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
      dash_clientside.set_props("uploaded", { data: { ids, house, zone } });
    } catch (error) {
      set("upload-status", { hidden: true });
      set("upload-problem", { hidden: false, children: error.message });
    } finally {
      busy = false;
    }
  }

  const zoneOf = (event) => event.target.closest?.(".dropzone");

  addEventListener("click", (event) => {
    const zone = zoneOf(event);
    if (!zone) return;
    const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    picker.onchange = () => upload([...picker.files], zone.value);
    picker.click();
  });

  // A drop anywhere on the page counts: a near miss would otherwise open the file instead.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      const zone = document.querySelector(".dropzone");
      if (!zone || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") upload([...event.dataTransfer.files], zone.value);
    });
  }

  addEventListener("beforeunload", (event) => busy && event.preventDefault());
})();
