// The drop zone and its progress bar. tus-js-client sends the files, and resumes after any break.
(() => {
  const CHUNK_BYTES = 8 * 2 ** 20;
  const MAX_FILES = 5000;
  const NO_SPACE = 507;
  const RETRY_DELAYS_MS = [500, 1000, 2000, ...Array(24 * 720).fill(5000)]; // for a day
  const batches = []; // each is one import's files; the first is being sent

  // A failure that trying again would not mend.
  class Refusal extends Error {}

  // The visitor may have gone to another page, while the upload carries on.
  const set = (id, props) => document.querySelector(".upload") && dash_clientside.set_props(id, props);
  const megabytes = (bytes) => (bytes / 1e6).toLocaleString("en", { maximumFractionDigits: 1 });

  // Two folders may hold files of one name, size and age, so the path counts too.
  const identity = ({ file, path }) => `${path}/${file.size}/${file.lastModified}`;

  const loadTus = () => window.tus ?? new Promise((onload, reject) => {
    const onerror = () => reject(new Error("The connection is down. Try again when it is back."));
    const src = "/assets/vendor/tus-js-client/tus.min.js";
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });

  // To the library, a file that has gone looks like a broken connection.
  const checkReadable = (file) => file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Refusal(`${file.name} cannot be read.`);
  });

  async function checkResponse(file, request, response) {
    const status = response.getStatus();
    // Thrown, since the library would start the file afresh if a HEAD met a passing fault.
    if (status === 409 || (status >= 500 && status !== NO_SPACE)) throw new Error(`Status ${status}`);
    if (status < 400 || request.getMethod() === "HEAD") return;
    if (status === 404) throw new Refusal(`The upload of ${file.name} was discarded.`);
    const reason = await new Response(response.getBody()).json().catch(() => ({}));
    throw new Refusal(reason.error ?? `The server refused the upload (${status}).`);
  }

  // Resolves to the finished tus.Upload. onProgress is given the bytes sent so far.
  const send = ({ file, path }, onProgress) => new Promise((resolve, reject) => {
    const sending = new tus.Upload(file, {
      endpoint: new URL("/uploads", location).href,
      metadata: { filename: path },
      fingerprint: async () => identity({ file, path }),
      chunkSize: CHUNK_BYTES,
      retryDelays: RETRY_DELAYS_MS,
      onBeforeRequest: () => checkReadable(file),
      onAfterResponse: (request, response) => checkResponse(file, request, response),
      onShouldRetry(error) {
        set("upload-text", { children: "The connection is down. The upload will go on when it is back." });
        return !(error.causingError instanceof Refusal);
      },
      onProgress,
      onSuccess: () => resolve(sending),
      onError: (error) => reject(error.causingError instanceof Refusal ? error.causingError : error),
    });
    sending.findPreviousUploads().then((earlier) => {
      if (earlier.length) sending.resumeFromPreviousUpload(earlier[0]);
      sending.start();
    }, reject);
  });

  // Only once all the files have arrived, so that a second try skips those that had.
  async function forget(sent) {
    for (const each of await sent.findPreviousUploads()) sent.options.urlStorage.removeUpload(each.urlStorageKey);
  }

  function showProblem(message) {
    if (document.querySelector(".upload")) return set("upload-problem", { hidden: false, children: message });
    const closeButtonProps = { "aria-label": "Dismiss" };
    const failed = { action: "show", title: "The upload failed", message, color: "red", autoClose: false, closeButtonProps };
    dash_clientside.set_props("notifications", { sendNotifications: [failed] });
  }

  // The files of a dropped file or folder, each with its path. Readers go by the folders' names.
  async function filesOf(entry) {
    const path = entry.fullPath.slice(1);
    if (entry.isFile) return [{ file: await new Promise(entry.file.bind(entry)), path }];
    const reader = entry.createReader();
    const entries = [];
    for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) entries.push(...some);
    return (await Promise.all(entries.filter(({ name }) => !name.startsWith(".")).map(filesOf))).flat();
  }

  const alone = (file) => ({ file, path: file.name });

  function droppedFiles({ items }) {
    const found = [...items].filter(({ kind }) => kind === "file").map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesOf(entry) : alone(item.getAsFile());
    });
    return Promise.all(found).then((each) => each.flat());
  }

  // `files` may grow meanwhile. Resolves to their finished uploads.
  async function sendAll(files) {
    const sent = [];
    let before = 0;
    for (const each of files.values()) {
      if (files.size > MAX_FILES) throw new Refusal(`The limit is ${MAX_FILES} files at once. Zip them first.`);
      const report = (offset) => {
        const total = [...files.values()].reduce((sum, { file }) => sum + file.size, 0);
        set("upload-status", { hidden: false });
        set("upload-text", { children: `Uploading ${each.path}: ${megabytes(before + offset)} of ${megabytes(total)} MB` });
        set("upload-bar", { value: (100 * (before + offset)) / (total || 1) });
      };
      report(0);
      await loadTus();
      sent.push(await send(each, report));
      before += each.file.size;
    }
    return sent;
  }

  async function sendBatches() {
    for (; batches.length; batches.shift()) {
      const [batch] = batches;
      try {
        const sent = await sendAll(batch.files);
        batch.isClosed = true;
        await Promise.all(sent.map(forget));
        const ids = sent.map((each) => each.url.split("/").pop());
        const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
        dash_clientside.set_props(batch.store, { data: { ids, house: batch.house, zone } });
      } catch (error) {
        showProblem(error.message);
      }
    }
    set("upload-status", { hidden: true });
  }

  // Files join an upload that is under way to the same place. Others wait their turn.
  function upload(files, { value: house, dataset: { store } }) {
    if (!files.length) return showProblem("There is no file in that folder.");
    set("upload-problem", { hidden: true });
    const isIdle = !batches.length;
    let batch = batches.find((each) => each.house === house && each.store === store && !each.isClosed);
    if (!batch) batches.push((batch = { house, store, files: new Map() }));
    for (const each of files) batch.files.set(identity(each), each);
    if (isIdle) sendBatches();
  }

  const zoneOf = (event) => event.target.closest?.(".dropzone");

  addEventListener("click", (event) => {
    const zone = zoneOf(event);
    if (!zone) return;
    const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    picker.onchange = () => picker.files.length && upload([...picker.files].map(alone), zone);
    picker.click();
  });

  // A drop anywhere on the page counts: a near miss would otherwise open the file instead.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      const zone = document.querySelector(".dropzone");
      if (!zone || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") {
        droppedFiles(event.dataTransfer).then((files) => upload(files, zone), () => showProblem("That folder cannot be read."));
      }
    });
  }

  addEventListener("beforeunload", (event) => batches.length && event.preventDefault());
})();
