// The edges of the drawn map, in degrees.
const [WEST, EAST, NORTH, SOUTH] = [-9.029, -9.001, 47.021, 47.002];

for (const button of document.querySelectorAll("nav button")) {
  button.onclick = () => HelpDesk.ask(button.textContent);
}

addEventListener("helpdesk:source", ({ detail: { title, details } }) => {
  if (!details?.latitude) return;
  const x = ((details.longitude - WEST) / (EAST - WEST)) * 600;
  const y = ((NORTH - details.latitude) / (NORTH - SOUTH)) * 440;
  const pin = document.getElementById("pin");
  pin.setAttribute("transform", `translate(${x} ${y})`);
  pin.setAttribute("visibility", "visible");
  document.getElementById("place").textContent = title;
});
