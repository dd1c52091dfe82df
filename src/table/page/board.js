// Seats and zones: the others along the top, what is shared in the middle, and the viewer at the bottom.

import { learnNames } from "./cards.js";
import { chip, make, spaced } from "./dom.js";
import { named, shared } from "./link.js";
import { chosen, click, movesFrom, stepsAfter } from "./pointing.js";
import { explain, keepQuiet } from "./why.js";
import { drawZone, zoneKey } from "./zone.js";

/** Of more zones for the values of a tag than this, such as melds, one empty place stands for the others. */
const MOST_EMPTY = 8;

/** @type {Set<string>} The zones that have had a card. A bundle may bring others that a game never uses. */
const used = new Set();

/**
 * @param {Stat} stat
 * @returns {HTMLElement}
 */
function statChip([name, value]) {
  return chip([name, named(value)]);
}

/**
 * @param {BoardView} view
 * @returns {[key: string, zone: Zone][]}
 */
export function allZones({ zones, seats }) {
  const owned = [{ name: "", zones }, ...seats];
  return owned.flatMap(({ name, zones }) =>
    zones.map((zone) => /** @type {[string, Zone]} */ ([zoneKey(name, zone), zone])),
  );
}

export class Board {
  /**
   * @param {BoardView} view
   * @param {Record<string, Face>} faces
   * @param {Scene | null} scene Null for a step of a story, where nothing can be pointed at.
   */
  constructor(view, faces, scene) {
    this.view = view;
    this.faces = faces;
    learnNames(faces);
    for (const [key, zone] of allZones(view)) if (zone.size > 0) used.add(key);
    this.scene = scene;
    this.path = scene ? chosen() : [];
    this.next = stepsAfter(this.path);
    this.first = stepsAfter([]);
    const moves = movesFrom(this.path);
    const steps = new Set(moves.flatMap((move) => move.steps[this.path.length] ?? []));
    this.mayMove = movesFrom([]).length > 0;
    this.wantsZone = allZones(view).some(([, zone]) => steps.has(zone.token));
    this.isStandard = Object.values(faces).some((face) => face.pips);
  }

  /**
   * @param {string} viewer
   * @returns {HTMLElement[]}
   */
  draw(viewer) {
    const { seats, zones, stats } = this.view;
    const own = Math.max(
      0,
      seats.findIndex((seat) => seat.name === viewer),
    );
    const inTurn = [...seats.slice(own + 1), ...seats.slice(0, own + 1)];
    const others = inTurn.slice(0, -1).map((seat) => this.seat(seat, "other"));
    const trick = inTurn.flatMap((seat) =>
      seat.zones.filter((zone) => zone.inMiddle).map((zone) => drawZone(this, zone, seat.name, named(seat.name))),
    );
    const inUse = zones.filter((zone) => trick.length === 0 || this.wantsZone || zone.size > 0);
    const tricks = trick.length > 0 && make("div", "group trick line", ...trick);
    if (tricks) tricks.style.setProperty("--count", String(trick.length));
    const middle = [
      make("div", "zones", ...this.zones(inUse, ""), tricks),
      this.stack(),
      make("div", "stats", ...stats.map(statChip)),
    ];
    const rows = [make("div", "others", ...others), make("section", "middle", ...middle), this.seat(seats[own], "own")];
    for (const row of rows) row.classList.toggle("standard-deck", this.isStandard);
    return rows;
  }

  /**
   * Makes an element a step of the moves that go through it, or has it say why there are none.
   * @param {HTMLElement} element
   * @param {Token} token
   * @param {boolean} isExplained
   * @param {() => HTMLElement | null} about
   * @returns {void}
   */
  pointAt(element, token, isExplained, about = () => null) {
    const isOpen = this.next.has(token) || this.first.has(token) || this.path.includes(token);
    const asks = isExplained && !isOpen && this.mayMove;
    const showWhy = explain(element, asks ? { pointed: [...this.path, token] } : null, about);
    element.dataset.token = String(token);
    element.classList.toggle("playable", this.next.has(token));
    element.classList.toggle("chosen", this.path.includes(token));
    element.classList.toggle("refused", asks);
    element.addEventListener("click", () => {
      if (isOpen) keepQuiet();
      if (!click(token)) showWhy();
    });
  }

  /** @returns {HTMLElement | false} */
  stack() {
    const { stack } = this.view;
    const wantsEntry = stack.some((entry) => this.next.has(entry.token));
    const entries = stack.map(({ token, words }) => {
      const entry = make("button", "entry", named(words));
      entry.dataset.key = `entry ${words}`;
      this.pointAt(entry, token, wantsEntry);
      return make("li", "", entry);
    });
    return (
      stack.length > 0 &&
      make("div", "stack", make("span", "zone-name", "Stack, from the top"), make("ol", "", ...entries))
    );
  }

  /**
   * @param {Seat} seat
   * @param {string} classes
   * @returns {HTMLElement}
   */
  seat(seat, classes) {
    const wantsSeat = this.view.seats.some((other) => this.next.has(other.token));
    const person = shared.latest?.company.find((own) => own.seat === seat.name);
    const role = person?.isBot ? "bot" : seat.name === shared.table?.you ? "you" : person?.isAway && "away";
    const name = make(
      wantsSeat ? "button" : "span",
      "seat-name",
      make("bdi", "", named(seat.name)),
      role && make("small", "", role),
    );
    name.dataset.key = seat.name;
    this.pointAt(name, seat.token, wantsSeat);
    const heading = make("h2", "stats", name, ...seat.stats.map(statChip));
    const element = make(
      "section",
      `seat ${classes}`,
      heading,
      make("div", "zones", ...this.zones(seat.zones, seat.name)),
    );
    element.dataset.seat = seat.name;
    element.classList.toggle("deciding", seat.name === this.scene?.deciding);
    element.classList.toggle("winner", this.scene?.winners.includes(seat.name) === true);
    return element;
  }

  /**
   * The hand comes last, nearest to its player. Sub-zones stay together.
   * @param {Zone[]} zones
   * @param {string} owner
   * @returns {HTMLElement[]}
   */
  zones(zones, owner) {
    /** @type {Map<string, Zone[]>} */
    const groups = new Map();
    for (const zone of zones.filter((zone) => !zone.inMiddle))
      groups.set(zone.parent ?? zone.name, [...(groups.get(zone.parent ?? zone.name) ?? []), zone]);
    const isCrowded = this.view.seats.length > 2 && owner !== "" && owner !== shared.table?.viewer;
    return [...groups.values()].map((all) => {
      const spare = all.find((zone) => zone.size === 0);
      const isShown = (/** @type {Zone} */ zone) =>
        (all.length <= MOST_EMPTY && !isCrowded) || zone.size > 0 || this.next.has(zone.token);
      const shown = all.filter((zone) => isShown(zone) || (zone === spare && (!isCrowded || !all.some(isShown))));
      const group = make("div", "group", ...shown.map((zone) => drawZone(this, zone, owner)));
      const [first] = shown;
      const isIdle = shown.length === 1 && first.size === 0 && first.shape !== "row";
      group.classList.toggle("hand", first.isHand);
      group.classList.toggle("line", shown.length > 1 && first.shape === "column");
      group.classList.toggle("idle", isIdle && !this.next.has(first.token));
      group.classList.toggle("wide", first.cards.length > MOST_EMPTY && first.shape !== "pile" && owner === "");
      group.hidden =
        group.classList.contains("idle") && !first.inPlay && !first.isHand && !used.has(zoneKey(owner, first));
      group.style.setProperty("--count", String(shown.length));
      if (!first.isForTag || group.hidden || first.shape === "column") return group;
      // The zones for the values of a tag go by those values, under one name.
      const family = make("div", "family", group, make("span", "zone-name", spaced(first.parent ?? "")));
      family.classList.toggle("idle", group.classList.contains("idle"));
      return family;
    });
  }
}
