//! What must be printed, and what taken out, to bring a box of cards up to date.

use std::collections::BTreeMap;

use serde::Serialize;

use super::content::Content;
use super::{CardList, Copies, Settings, copies};
use crate::{Error, Game};

/// How a card differs from the one that was printed before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// The earlier game had no copy of it.
    New,
    /// Its text, its types, a value or the name of its image is different, so every copy is replaced.
    Changed,
    /// It reads the same, and there are more copies.
    MoreCopies,
    /// It reads the same, and there are fewer copies.
    FewerCopies,
    /// The game no longer has a copy of it.
    Removed,
}

/// Of the cards that `game` needs, those to print, and then the cards of `earlier` to take out.
pub fn since(
    earlier: &Game,
    game: &Game,
    needed: CardList,
    settings: &Settings,
) -> Result<(CardList, Vec<Copies>), Error> {
    let (fewest, most) = earlier.players().into_inner();
    let printed = copies::needed(earlier, settings.players.unwrap_or(most).clamp(fewest, most), settings)?;
    let mut printed: BTreeMap<String, _> = printed.into_iter().map(|own| (own.1.name.clone(), own)).collect();
    let whole = |copies, change| Copies { change: Some(change), ..copies };
    let (blanks, earlier_blanks) = (game.inner.blanks(), earlier.inner.blanks());
    let (mut to_print, mut take_out) = (Vec::new(), Vec::new());
    for (card, now) in needed {
        let Some((earlier_card, before)) = printed.remove(&now.name) else {
            to_print.push((card, whole(now, Change::New)));
            continue;
        };
        if Content::new(earlier, &earlier_blanks, earlier_card) != Content::new(game, &blanks, card) {
            to_print.push((card, whole(now, Change::Changed)));
            take_out.push(whole(before, Change::Changed));
            continue;
        }
        // Any edit sends the random games another way, so the number of spares is compared only if there were none.
        let (had, has) = match before.spares {
            0 => (before.copies, now.copies),
            _ => (before.copies - before.spares, now.copies - now.spares),
        };
        let spares = if before.spares == 0 { now.spares.min(has.saturating_sub(had)) } else { 0 };
        let difference = Copies { copies: has.abs_diff(had), spares, ..now };
        if has > had {
            to_print.push((card, whole(difference, Change::MoreCopies)));
        } else if has < had {
            take_out.push(whole(difference, Change::FewerCopies));
        }
    }
    take_out.extend(printed.into_values().map(|(_, before)| whole(before, Change::Removed)));
    Ok((to_print, take_out))
}
