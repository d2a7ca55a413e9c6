// The form for a new feature, from a brief or for a task.
/** @import { Place, Screen } from "../types.js" */

import { act, read, Refusal } from "../api.js";
import { field, fill, h } from "../dom.js";
import { link } from "../links.js";
import { draftBox } from "../parts/draft.js";
import { button, say } from "../parts/feedback.js";
import { keep, recall } from "../vault.js";
import { allProjects } from "./projects.js";

const USUAL_WORKFLOW = "implement-and-review";

/**
 * Keeps what is chosen, if it is still on offer.
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 * @param {string} usual
 */
function offer(select, names, usual) {
  const chosen = [select.value, usual].find((name) => names.includes(name)) ?? names[0] ?? "";
  fill(
    select,
    names.map((name) => h("option", { value: name }, name)),
  );
  select.value = chosen;
}

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function dispatch({ project: given, id: task }) {
  const [project, workflow, base, about] = [
    h("select", { disabled: task !== "" }),
    h("select"),
    h("select"),
    h("small"),
  ];
  const prompt = task
    ? "The team gets the task. Anything else?"
    : "What should the team do, and how will it know that it is done?";
  const draft = `brief ${given} ${task}`;
  const brief = draftBox(draft, prompt, 6);
  brief.box.ariaLabel = null;
  const name = h("input", {
    placeholder: task ? "From its title" : "From the brief",
    autocapitalize: "off",
    spellcheck: false,
  });

  /** @type {{ name: string, description: string }[]} */
  let workflows = [];
  const describe = () => (about.textContent = workflows.find((one) => one.name === workflow.value)?.description ?? "");
  const offerChoices = async () => {
    const [projects, chosen] = [allProjects(), (await recall(`choices of ${draft}`)) ?? {}];
    name.value ||= chosen.name ?? "";
    offer(
      project,
      projects.map((one) => one.name),
      chosen.project ?? given,
    );
    offer(
      base,
      projects.find((one) => one.name === project.value)?.scopes.map((one) => one.name) ?? [],
      chosen.base ?? "main",
    );
    workflows = project.value ? await read(project.value, "workflows").catch(() => workflows) : [];
    offer(
      workflow,
      workflows.map((one) => one.name),
      chosen.workflow ?? USUAL_WORKFLOW,
    );
    describe();
  };
  project.addEventListener("change", offerChoices);
  workflow.addEventListener("change", describe);

  const start = async () => {
    const text = brief.box.value.trim();
    if (!text && !task) throw new Refusal(400, { cause: "the team needs a brief", hint: "say what it should do" });
    const fields = {
      name: name.value.trim().replaceAll(" ", "-"),
      brief: text,
      workflow: workflow.value,
      base: base.value,
      task,
    };
    const made = await act(
      project.value,
      "dispatch",
      Object.fromEntries(Object.entries(fields).filter(([, value]) => value)),
    );
    brief.clear();
    keep(`choices of ${draft}`, null);
    location.replace(link("scope", { project: project.value, scope: made.name }));
    say(`Started ${made.name}.`);
  };
  const fields = [
    field("Project", project),
    field("Brief", brief.box),
    field("Name", name),
    field("Workflow", workflow),
    about,
    field("Base", base),
  ];
  const body = h("div", "stack", fields);
  body.addEventListener("input", () => {
    keep(`choices of ${draft}`, {
      project: project.value,
      name: name.value,
      workflow: workflow.value,
      base: base.value,
    });
  });
  return {
    title: task ? `Dispatch ${task}` : "New feature",
    up: given ? link("project", { project: given }) : link("needs"),
    body,
    tools: [button("Dispatch", start, "primary")],
    update: (change) => change === "all" && offerChoices(),
  };
}
