// Seats and zones: the others along the top, what is shared in the middle, and the viewer at the bottom.

import { showPast } from "./answers.js";
import { inFull, paint, pips } from "./cards.js";
import { button, chip, make, spaced } from "./dom.js";
import { shared } from "./link.js";
import { chosen, click, stepsAfter } from "./pointing.js";
import { explain } from "./why.js";

/** A hidden hand is drawn as at most so many backs. */
const MOST_BACKS = 13;

/** Of a zone that is drawn place by place, only so many are. */
const MOST_PLACES = 60;

/** @type {Set<string>} The piles that have been spread out. */
const opened = new Set();

/**
 * @param {Zone} zone
 * @returns {number}
 */
function sizeOf(zone) {
  return zone.cards.length + zone.more + zone.hidden;
}

export class Board {
  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.path = chosen();
    this.next = stepsAfter(this.path);
    this.first = stepsAfter([]);
    const zones = [...scene.zones, ...scene.seats.flatMap((seat) => seat.zones)];
    this.wantsZone = zones.some((zone) => this.next.has(zone.token));
    this.isStandard = Object.values(scene.faces).some((face) => pips(face));
  }

  /**
   * @param {string} viewer
   * @returns {HTMLElement[]}
   */
  draw(viewer) {
    const { seats, zones, stats } = this.scene;
    const own = seats.findIndex((seat) => seat.name === viewer);
    const others = [...seats.slice(own + 1), ...seats.slice(0, own)].map((seat) => this.seat(seat, "other"));
    const inTurn = [...seats.slice(own + 1), ...seats.slice(0, own + 1)];
    const trick = inTurn.flatMap((seat) =>
      seat.zones.filter((zone) => zone.inMiddle).map((zone) => this.zone(zone, `${seat.name} ${zone.name}`, seat.name)),
    );
    const inUse = zones.filter((zone) => trick.length === 0 || this.wantsZone || sizeOf(zone) > 0);
    const middle = [
      make("div", "zones", ...this.zones(inUse, ""), trick.length > 0 && make("div", "group trick", ...trick)),
      make("div", "stats", ...stats.map((stat) => chip(stat))),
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
    const asks = isExplained && !isOpen && this.scene.moves.length > 0;
    const showWhy = explain(element, asks ? { pointed: [...this.path, token] } : null, about);
    element.classList.toggle("playable", this.next.has(token));
    element.classList.toggle("chosen", this.path.includes(token));
    element.classList.toggle("refused", asks);
    element.addEventListener("click", () => click(token) || showWhy());
  }

  /**
   * @param {Seat} seat
   * @param {string} classes
   * @returns {HTMLElement}
   */
  seat(seat, classes) {
    const wantsSeat = this.scene.seats.some((other) => this.next.has(other.token));
    const isBot = Number(seat.name.slice(1)) > (shared.table?.people ?? 0);
    const role = isBot ? "bot" : seat.name === shared.table?.viewer && "you";
    const name = make(wantsSeat ? "button" : "span", "seat-name", seat.name, role && make("small", "", role));
    name.dataset.key = seat.name;
    this.pointAt(name, seat.token, wantsSeat);
    const heading = make("h2", "stats", name, ...seat.stats.map((stat) => chip(stat)));
    const element = make(
      "section",
      `seat ${classes}`,
      heading,
      make("div", "zones", ...this.zones(seat.zones, seat.name)),
    );
    element.classList.toggle("deciding", seat.name === this.scene.deciding);
    return element;
  }

  /**
   * The hand comes last, nearest to its player. Sub-zones stay together.
   * @param {Zone[]} zones
   * @param {string} owner
   * @returns {HTMLElement[]}
   */
  zones(zones, owner) {
    /** @type {Map<string, HTMLElement>} */
    const groups = new Map();
    for (const zone of zones.filter((zone) => !zone.inMiddle)) {
      // Of a zone for each value of a tag, such as Meld(A), one empty place stands for the others.
      const isSpare = (/** @type {Zone} */ other) =>
        other.parent === zone.parent && other.name.endsWith(")") && sizeOf(other) === 0;
      if (isSpare(zone) && zones.find(isSpare) !== zone && !this.next.has(zone.token)) continue;
      const name = zone.parent ?? zone.name;
      const group = groups.get(name) ?? make("div", zone.isHand ? "group hand" : "group");
      group.append(this.zone(zone, `${owner} ${zone.parent ?? ""} ${zone.name}`));
      groups.set(name, group);
    }
    return [...groups.values()];
  }

  /**
   * @param {Zone} zone
   * @param {string} key
   * @param {string} name
   * @returns {HTMLElement}
   */
  zone(zone, key, name = spaced(zone.name)) {
    const size = sizeOf(zone);
    const isInMove = (/** @type {Card} */ card) =>
      card.token !== null && (this.first.has(card.token) || this.next.has(card.token));
    const isHand = zone.isHand && zone.parent === null;
    const goesByPlace = zone.hints.length > 0 || (zone.liesOpen && zone.hidden > 0 && zone.cards.length > 0);
    const isAlwaysSpread =
      zone.inPlay ||
      isHand ||
      goesByPlace ||
      (zone.parent !== null && zone.hidden === 0) ||
      zone.cards.slice(1).some(isInMove);
    const isSpread = isAlwaysSpread || opened.has(key);
    const top = zone.cards.filter((card) => card.token !== null && (card.depth === 0 || isInMove(card))).slice(0, 1);
    const cards = (isSpread ? this.inOrder(zone) : top).map((card, at) => this.card(card, zone, `${key} ${at}`));
    const backs = isSpread ? Math.min(zone.hidden, isHand ? MOST_BACKS : 1) : Math.min(size, 1) - cards.length;
    const faces = goesByPlace
      ? this.byPlace(zone, key)
      : [...cards, ...Array.from({ length: backs }, () => make("span", "card back"))];
    const row = make("div", isSpread ? "cards" : `cards ${size > 1 ? "pile" : ""}`, ...faces);
    row.classList.toggle("crowded", faces.length > (isHand ? 7 : 1));
    for (const [at, card] of cards.entries())
      card.classList.toggle("copy", zone.inPlay && card.dataset.name === cards[at - 1]?.dataset.name);
    const label = make("span", "", name, size > 1 && make("b", "", String(size)));
    const spread = () => {
      if (!opened.delete(key)) opened.add(key);
      shared.redraw();
    };
    const canSpread = !isAlwaysSpread && (zone.cards.length > top.length || opened.has(key));
    const heading = canSpread ? button("zone-name", label, spread) : make("span", "zone-name", label);
    heading.dataset.key = `${key} name`;
    if (canSpread) heading.ariaExpanded = String(isSpread);
    const element = make("div", size === 0 ? "zone empty" : "zone", row, heading);
    element.dataset.zone = key.trim().replace(/ +/g, " ");
    if (this.wantsZone && !zone.cards.some((card) => card.token !== null && this.path.includes(card.token))) {
      const target = make("button", "target");
      target.ariaLabel = element.dataset.zone;
      target.dataset.key = key;
      this.pointAt(target, zone.token, true);
      element.append(target);
    }
    return element;
  }

  /**
   * Every place of a zone, with the top furthest right, and on each what has been pointed out about it.
   * @param {Zone} zone
   * @param {string} key
   * @returns {HTMLElement[]}
   */
  byPlace(zone, key) {
    const hints = new Map(zone.hints);
    const place = (/** @type {unknown} */ _, /** @type {number} */ depth) => {
      const card = zone.cards.find((own) => own.depth === depth);
      const element = card ? this.card(card, zone, `${key} ${depth}`) : make("span", "card back");
      if (hints.size > 0) element.append(make("small", "hint", `${depth + 1}. ${hints.get(depth)?.join("; ") ?? ""}`));
      return element;
    };
    return Array.from({ length: Math.min(sizeOf(zone), MOST_PLACES) }, place).toReversed();
  }

  /**
   * A hand of the standard deck is sorted, and copies in play lie together. Elsewhere the top card lies furthest right.
   * @param {Zone} zone
   * @returns {Card[]}
   */
  inOrder(zone) {
    const cards = zone.cards.toReversed();
    const place = (/** @type {Card} */ card) => {
      if (zone.inPlay) return cards.findIndex((other) => other.name === card.name);
      const standard = zone.isHand && pips(this.scene.faces[card.name]);
      return standard ? 20 * "♣♦♠♥".indexOf(standard.suit[0]) + "234567891JQKA".indexOf(standard.rank[0]) : 0;
    };
    return cards.toSorted((a, b) => place(a) - place(b));
  }

  /**
   * @param {Card} card
   * @param {Zone} zone
   * @param {string} key
   * @returns {HTMLElement}
   */
  card(card, zone, key) {
    const [face, element] = [this.scene.faces[card.name], make("button", "card")];
    paint(element, card, face);
    element.dataset.key = key;
    element.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      showPast(card.name, card.name);
    });
    if (card.token === null) {
      element.classList.add("remembered");
      explain(element, null, () => inFull(card, face));
    } else {
      const isInReach = this.path.length === 0 || (!this.wantsZone && !zone.isHand);
      this.pointAt(element, card.token, isInReach && this.scene.takesCards, () =>
        this.wantsZone ? null : inFull(card, face),
      );
    }
    return element;
  }
}
