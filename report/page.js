
"use strict";

// Each stop holds a section's texts and paths at one λ, as the program computed them.
function connectSlider(section) {
  const slider = section.querySelector(".slider");
  if (!slider) return;
  const stops = JSON.parse(slider.querySelector("script").textContent);
  const input = slider.querySelector("input");
  const reset = slider.querySelector("button");
  const rows = section.querySelectorAll(".coefficients tbody tr");

  function show() {
    const stop = stops[input.value];
    slider.querySelector("output").textContent = stop.reading;
    input.setAttribute("aria-valuetext", stop.reading);
    reset.disabled = input.value === input.defaultValue;
    section.classList.toggle("moved", !reset.disabled);
    for (const [name, path] of Object.entries(stop.paths)) {
      section.querySelector("path." + name).setAttribute("d", path);
    }
    rows.forEach((row, i) => {
      row.querySelectorAll(".value").forEach((cell, j) => { cell.textContent = stop.rows[i][j]; });
      row.querySelector(".bar").style.setProperty("--size", stop.rows[i][2]);
    });
  }

  input.addEventListener("input", show);
  reset.addEventListener("click", () => { input.value = input.defaultValue; show(); });
  slider.hidden = false;
  show();
}

function connectPicker(picker, sections) {
  const select = picker.querySelector("select");
  const show = () => sections.forEach((section, k) => { section.hidden = k !== select.selectedIndex; });
  select.addEventListener("change", show);
  picker.hidden = false;
  show();
}

const sections = document.querySelectorAll("section.fit");
sections.forEach(connectSlider);
document.querySelectorAll(".picker").forEach(picker => connectPicker(picker, sections));
