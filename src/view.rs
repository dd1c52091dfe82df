//! What one seat knows, as JSON.

use cardlaw_solver::{CardOptions, CardView, OptionView, Panel, SeatView, Stat, ZoneView};
use serde_json::{Value, json};

use crate::{Error, Position};

fn stats(stats: &[Stat]) -> Value {
    stats.iter().cloned().collect()
}

fn zones(zones: &[ZoneView]) -> Value {
    let card = |card: &CardView| json!({ "name": card.name, "seen": card.is_seen, "depth": card.depth, "changes": stats(&card.changes) });
    let zone = |zone: &ZoneView| {
        let cards: Value = zone.cards.iter().map(card).collect();
        let pile = |(card, count): (&CardView, usize)| json!({ "name": card.name, "count": count, "changes": stats(&card.changes) });
        let piles: Value = zone.piles().into_iter().map(pile).collect();
        let mut view =
            json!({ "name": zone.name, "parent": zone.parent, "cards": cards, "piles": piles, "hidden": zone.hidden });
        if !zone.hints.is_empty() {
            view["hints"] = zone.hints.iter().map(|(depth, facts)| json!({ "depth": depth, "facts": facts })).collect();
        }
        view
    };
    zones.iter().map(zone).collect()
}

impl Position {
    /// All that one seat knows, with its log, and nothing else. It is what `cardlaw pipe` gives for `view`.
    ///
    /// ```
    /// let position = cardlaw::Game::load("leduc")?.start_with_deck(2, 0, &["KS", "JH"])?;
    /// let view = position.view(0)?;
    /// assert_eq!(view["seats"][0]["zones"][0]["cards"][0]["name"], "KS");
    /// assert_eq!(view["seats"][1]["zones"][0]["hidden"], 1);
    /// # Ok::<(), cardlaw::Error>(())
    /// ```
    pub fn view(&self, seat: usize) -> Result<Value, Error> {
        let seat = self.seat(seat)?;
        let table = self.inner.table(Some(seat));
        let seat_view = |view: &SeatView| json!({ "player": view.seat.to_string(), "stats": stats(&view.stats), "zones": zones(&view.zones) });
        let panel = |panel: &Panel| json!({ "title": panel.title, "lines": panel.lines, "shown": panel.is_shown });
        let option = |option: &OptionView| {
            let (text, refusal) = (self.inner.move_text(&option.action), &option.refusal);
            json!({ "move": text, "label": option.label, "text": option.text, "refusal": refusal })
        };
        let card = |card: &CardOptions| {
            let options: Value = card.options.iter().map(option).collect();
            json!({ "card": card.name, "heading": card.heading, "description": card.description, "options": options })
        };
        Ok(json!({
            "player": seat.to_string(),
            "phase": table.phase,
            "active": table.active.to_string(),
            "deciding": self.deciding().map(|seat| seat.to_string()),
            "prompt": table.prompt,
            "stats": stats(&table.stats),
            "zones": zones(&table.zones),
            "seats": table.seats.iter().map(seat_view).collect::<Value>(),
            "stack": table.stack.iter().map(|(_, words)| words).collect::<Vec<_>>(),
            "rules": table.added_rules,
            "messages": table.messages,
            "panels": table.panels.iter().map(panel).collect::<Value>(),
            "choices": table.options.iter().map(card).collect::<Value>(),
            "log": self.inner.log_since(0, &[seat]),
        }))
    }
}
