//! The cards of which items come about in play.

use super::Declarer;
use crate::check::values::as_text;
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::syntax::ast::{self, Sentence, SentenceKind as Kind};

impl<'m> Declarer<'m, '_> {
    pub(super) fn creatable_cards(&mut self) {
        let has_no_lists = self.out.schema.deck_zone.is_none();
        let made = |sentence: &'m Sentence| if let Kind::Create(own) = &sentence.kind { Some(own) } else { None };
        let creations: Vec<_> = self.every_sentence().into_iter().filter_map(made).collect();
        let schema = &mut self.out.schema;
        let named = |own: &ast::Create| as_text(&own.card).filter(|_| !own.is_copy);
        // A `create` of a value may make any card.
        let cards: Vec<(CardId, Span)> = match creations.iter().find(|own| named(own).is_none()) {
            Some(own) => {
                schema.samples = schema.cards.ids().filter(|&card| schema.cards[card].copies == 0).collect();
                schema.cards.ids().map(|card| (card, own.card.span)).collect()
            }
            None => creations
                .iter()
                .filter_map(|own| Some((schema.cards.find(&named(own)?.text)?, own.card.span)))
                .collect(),
        };
        let listed = schema.decks.iter().flat_map(|deck| &deck.lines).map(|&(card, _, span)| (card, span));
        let stand_ins = schema.cards.ids().filter(|&card| self.has_stand_ins && schema.cards[card].copies > 0);
        for (card, span) in cards
            .into_iter()
            .chain(listed)
            .chain(stand_ins.map(|card| (card, schema.cards.span(card))))
            .collect::<Vec<_>>()
        {
            let schema = &mut self.out.schema;
            if schema.cards[card].is_created {
                continue;
            }
            schema.cards.entry_mut(card).is_created = true;
            schema.creatable.push(card);
            if schema.creatable.len() == ItemId::CREATABLE + 1 {
                self.error(
                    ErrorCode::OverLimit,
                    span,
                    format!("a game can create {} different cards", ItemId::CREATABLE),
                    "create fewer",
                );
            }
        }
        let schema = &mut self.out.schema;
        schema.first_past = schema.creatable.len();
        if schema.has_new_objects {
            schema.creatable.extend(schema.cards.ids());
            let most = ItemId::CREATABLE / 2;
            if schema.cards.len() > most {
                let what = "different cards, if cards that move are new objects";
                self.problems.push(crate::limits::too_many(schema.cards.span(CardId::at(most)), most, what));
            }
        }

        // A card that no list has now may be in another.
        for card in self.out.schema.cards.ids().filter(|_| has_no_lists && !self.modules.has_read_texts) {
            let Card { copies: 0, is_created: false, .. } = self.out.schema.cards[card] else { continue };
            // In a sheet or by `--set`, that is how a card is left out for now.
            let (cards, sources) = (&self.out.schema.cards, &*self.sources);
            if sources.is_sheet(cards.span(card).file) || self.recounted.iter().any(|own| own == cards.name(card)) {
                continue;
            }
            self.error(
                ErrorCode::NoEffect,
                self.out.schema.cards.span(card),
                "this card has no copies, and nothing creates it",
                "give it at least one copy, or write `create \"Name\" in ZONE.` in an effect",
            );
        }
    }
}
