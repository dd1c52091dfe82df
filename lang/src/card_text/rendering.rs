//! The part of an expansion that fills in one value, or the words of one sentence.

use super::chart::Said;
use super::expansion::{Expansion, Outcome};
use super::names::Names;
use super::template::{Class, Line, Piece, depths};
use super::values::{Term, Value, join, quoted};
use crate::english::on_one_line;

fn value_of_part<'a>(lines: &'a [Line], part: &str) -> Option<&'a [Piece]> {
    lines.iter().find(|line| line.is_field && line.pieces[0].text == part).map(|line| &line.pieces[2..])
}

/// The condition and the two branches, if this is `if … then … else …`.
fn branches(pieces: &[Piece]) -> Option<[&[Piece]; 3]> {
    let place = |word: &str| depths(pieces).position(|(depth, piece)| depth == 0 && piece.is(word));
    let (then, otherwise) = (place("then")?, place("else")?);
    let is_plain =
        place("if") == Some(0) && then < otherwise && place_of_second_if(pieces).is_none_or(|at| at > otherwise);
    is_plain.then(|| [&pieces[1..then], &pieces[then + 1..otherwise], &pieces[otherwise + 1..]])
}

fn place_of_second_if(pieces: &[Piece]) -> Option<usize> {
    depths(pieces).skip(1).position(|(depth, piece)| depth == 0 && piece.is("if")).map(|at| at + 1)
}

impl<'a> Expansion<'a> {
    pub fn render(&mut self, frame: usize, pieces: &'a [Piece]) -> Outcome<Value> {
        if let [pronoun, is, not @ .., unset] = pieces
            && let Some(default) = self.chart.book.pronouns.get(&pronoun.text)
            && is.is("is")
            && unset.is("_")
            && not.len() < 2
            && not.iter().all(|word| word.is("not"))
        {
            let is_set = self.pronouns.get(&*pronoun.text).map_or(default.is_some(), Option::is_some);
            return Ok(Value::atom((is_set != not.is_empty()).to_string()));
        }
        if let Some([condition, yes, no]) = branches(pieces)
            && let Some(holds) = self.render(frame, condition)?.truth()
        {
            return self.render(frame, if holds { yes } else { no });
        }
        self.read_gaps_in_order(frame, pieces)?;
        let (mut terms, mut at) = (Vec::new(), 0);
        while let Some(piece) = pieces.get(at) {
            let (mut value, more) = self.term(frame, piece, &pieces[at + 1..])?;
            if let Some((_, name)) = self.frames[frame].renamed.as_ref().filter(|(wanted, _)| *wanted == value.text) {
                value.text.clone_from(name);
            }
            self.size += value.text.len();
            terms.push(Term { value, follows_space: piece.follows_space });
            at += 1 + more;
        }
        Ok(join(terms))
    }

    /// A pronoun means what came before it in the text, whatever order the template has.
    fn read_gaps_in_order(&mut self, frame: usize, pieces: &'a [Piece]) -> Outcome<()> {
        let mut gaps = Vec::new();
        for (at, piece) in pieces.iter().enumerate() {
            let Some(edge) = piece.name().and_then(|name| self.gap(frame, name)) else { continue };
            let takes_nothing = self.chart.book.sorts[self.chart.edges[edge].slot.0].parameters.is_empty();
            gaps.extend(
                (takes_nothing && self.part_named(edge, pieces.get(at + 1)).is_none()).then_some((edge, &*piece.text)),
            );
        }
        gaps.sort_by_key(|(edge, _)| self.chart.edges[*edge].words.start);
        for (edge, name) in gaps {
            if !self.frames[frame].names.contains_key(name) {
                let value = self.value_of(edge, Vec::new())?;
                self.frames[frame].names.insert(name, value);
            }
        }
        Ok(())
    }

    /// The value of one piece, and how many of those after it belong to it.
    fn term(&mut self, frame: usize, piece: &'a Piece, rest: &'a [Piece]) -> Outcome<(Value, usize)> {
        let name = piece.text.trim_start_matches('.');
        let gap = self.gap(frame, name).map(|edge| (edge, &self.chart.edges[edge]));
        let value = match (piece.class, gap) {
            (Class::Text, _) => Value::atom(quoted(&self.fill(frame, &piece.text)?)),
            (Class::Member, Some((_, edge)))
                if let (Said::Name(member), true) = (&edge.said, Names::is_member(edge.slot.0)) =>
            {
                Value::atom(format!(".{member}"))
            }
            (Class::Member | Class::Other, _) => Value::atom(&piece.text),
            (_, Some((edge, _))) if let Some(part) = self.part_named(edge, rest.first()) => {
                return Ok((self.part(edge, part)?, 1));
            }
            _ if let Some(known) = self.frames[frame].names.get(name) => known.clone(),
            (_, Some((edge, _))) => {
                let (arguments, length) = self.arguments(frame, edge, rest)?;
                return Ok((self.value_of(edge, arguments)?, length));
            }
            _ if self.chart.book.pronouns.contains_key(name) => self.pronoun(frame, name)?,
            _ => self.local(frame, name).unwrap_or_else(|| Value::atom(name)),
        };
        Ok((value, 0))
    }

    /// What a gap is given, and how many pieces say so. With no brackets, it gets this phrase's own of the same names.
    pub fn arguments(&mut self, frame: usize, gap: usize, rest: &'a [Piece]) -> Outcome<(Vec<Value>, usize)> {
        if !rest.first().is_some_and(|open| open.is("(") && !open.follows_space) {
            let parameters = self.chart.book.sorts[self.chart.edges[gap].slot.0].parameters.iter();
            return Ok((parameters.filter_map(|name| self.frames[frame].names.get(&**name).cloned()).collect(), 0));
        }
        let (mut arguments, mut start) = (Vec::new(), 1);
        for (at, (_, piece)) in
            depths(rest).enumerate().filter(|(_, (depth, piece))| *depth == 1 && (piece.is(",") || piece.is(")")))
        {
            arguments.push(self.render(frame, &rest[start..at])?);
            start = at + 1;
            if piece.is(")") {
                break;
            }
        }
        Ok((arguments, start))
    }

    fn pronoun(&mut self, frame: usize, name: &str) -> Outcome<Value> {
        match (self.pronouns.get(name), &self.chart.book.pronouns[name]) {
            (Some(Some(value)), _) => Ok(value.clone()),
            (None, Some(default)) => {
                let own = self.open(self.frames[frame].edge);
                self.deeper(self.frames[frame].edge, |this| this.render(own, default))
            }
            _ => self.refuse(
                frame,
                format!("nothing before \"{}\" says what is meant", self.words_of(self.frames[frame].edge)),
            ),
        }
    }

    fn part_named(&self, edge: usize, next: Option<&'a Piece>) -> Option<&'a str> {
        let part = next.filter(|next| next.class == Class::Member)?.text.trim_start_matches('.');
        value_of_part(&self.chart.book.sorts[self.chart.edges[edge].slot.0].parts, part).map(|_| part)
    }

    /// A phrase has its own value for a part, or else that of its last gap that has one, or else that of the
    /// innermost sort.
    fn part(&mut self, edge: usize, part: &str) -> Outcome<Value> {
        let (chart, mut waiting) = (self.chart, vec![edge]);
        let usual = |edge: usize| value_of_part(&chart.book.sorts[chart.edges[edge].slot.0].parts, part);
        let mut found = None;
        while let Some(next) = waiting.pop() {
            let (Some(phrase), Said::Phrase { gaps, .. }) = (self.phrase(next), &chart.edges[next].said) else {
                continue;
            };
            if let Some(own) = value_of_part(&phrase.body, part) {
                found = Some((next, own));
                break;
            }
            let known = waiting.len();
            waiting.extend(gaps.iter().filter(|&&gap| usual(gap).is_some()));
            found = found.or(usual(next).filter(|_| waiting.len() == known).map(|value| (next, value)));
        }
        let found = found.unwrap_or((edge, usual(edge).unwrap_or_default()));
        let frame = self.open(found.0);
        match self.deeper(edge, |this| this.render(frame, found.1))? {
            Value { text, .. } if text == "_" => {
                self.refuse(frame, format!("\"{}\" does not say where to look", self.words_of(edge)))
            }
            value => Ok(value),
        }
    }

    /// Braces would be read as a value when the text is shown.
    fn words_of(&self, edge: usize) -> String {
        let words = &self.chart.text[self.chart.place(&self.chart.edges[edge].words)];
        on_one_line(words).replace('\\', "").replace('{', "(").replace('}', ")")
    }

    /// In a quoted text, `{Words}` is what the card says for this phrase, and a gap's name is what it says for that.
    pub fn fill(&mut self, frame: usize, text: &str) -> Outcome<String> {
        let (mut filled, mut rest) = (String::new(), text);
        while let Some((before, (inside, after))) =
            rest.split_once('{').and_then(|(before, open)| Some((before, open.split_once('}')?)))
        {
            let (name, members) = inside.split_at(inside.find('.').unwrap_or(inside.len()));
            let own = (name == "Words").then_some(self.frames[frame].edge);
            let known = match self.gap(frame, name).or(own) {
                Some(edge) if let Said::Name(name) = &self.chart.edges[edge].said => {
                    Some(format!("\"{}\"", name.trim_matches('"')))
                }
                Some(edge) => Some(format!("\"{}\"", self.words_of(edge))),
                None if self.chart.book.pronouns.contains_key(name) => Some(self.pronoun(frame, name)?.text),
                None => self.frames[frame].names.get(name).map(|value| value.text.clone()),
            };
            filled += before;
            match known.as_deref().and_then(|known| known.strip_prefix('"')?.strip_suffix('"')) {
                Some(words) => filled += &words.replace('\\', ""),
                None => filled += &format!("{{{}{members}}}", known.as_deref().unwrap_or(name)),
            }
            rest = after;
        }
        Ok(filled + rest)
    }
}
