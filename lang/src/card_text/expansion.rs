//! One reading to sentences. Each phrase's template is written out, with its gaps, pronouns and own names put in.

use rustc_hash::{FxHashMap, FxHashSet};

use super::chart::{Chart, Said};
use super::phrasebook::Phrase;
use super::script::{NO_COPIES, Written, printed, tidy};
use super::template::{Class, Line, Piece};
use super::values::{Value, quoted};
use crate::limits;

/// Why a reading means nothing, and the words at fault.
pub struct Refusal {
    pub message: String,
    pub edge: usize,
}

pub type Outcome<T> = Result<T, Refusal>;

/// The cards that texts describe in place, by name: each one's lines, but for its name.
pub type Tokens = FxHashMap<String, String>;

/// One use of a phrase.
#[derive(Default)]
pub struct Frame<'a> {
    pub edge: usize,
    /// Its arguments, its own names, and the gaps that it has written out.
    pub names: FxHashMap<&'a str, Value>,
    /// What is left of the gaps whose costs have been taken.
    unpaid: FxHashMap<&'a str, Vec<Written>>,
    /// The block that it was given, and the frame in which that is written.
    then: Option<(usize, Block<'a>)>,
    /// A token whose name was taken: that name, and the one that it has instead.
    pub renamed: Option<(String, String)>,
    returned: Option<Value>,
}

#[derive(Clone, Copy)]
enum Block<'a> {
    Lines(&'a [Line]),
    Sentence(&'a [Piece]),
}

pub struct Expansion<'a> {
    pub chart: &'a Chart<'a>,
    pub frames: Vec<Frame<'a>>,
    /// Those that a phrase has set, or unset.
    pub pronouns: FxHashMap<&'a str, Option<Value>>,
    /// The sentences of the innermost block so far.
    out: Vec<Written>,
    bound: FxHashSet<String>,
    earlier_tokens: &'a Tokens,
    /// Each with its name, and its lines but for that.
    pub tokens: Vec<(String, String, Written)>,
    depth: usize,
    pub size: usize,
}

/// Whether the last `if` was settled as the text was read, and one of its branches taken.
type Branch = Option<bool>;

impl<'a> Expansion<'a> {
    pub fn new(chart: &'a Chart<'a>, earlier_tokens: &'a Tokens) -> Self {
        let (frames, pronouns, out, bound, tokens) = Default::default();
        Self { chart, frames, pronouns, out, bound, earlier_tokens, tokens, depth: 0, size: 0 }
    }

    /// The lines of a card.
    pub fn card(&mut self, edge: usize) -> Outcome<Vec<Written>> {
        self.run(edge, Vec::new(), None)?;
        let lines = std::mem::take(&mut self.out);
        Ok(self.tidied(lines))
    }

    fn tidied(&self, lines: Vec<Written>) -> Vec<Written> {
        tidy(lines, &|key| key == "Category" || self.chart.book.names.lists.contains(key))
    }

    pub fn refuse<T>(&self, frame: usize, message: impl Into<String>) -> Outcome<T> {
        Err(Refusal { message: message.into(), edge: self.frames[frame].edge })
    }

    pub fn phrase(&self, edge: usize) -> Option<&'a Phrase> {
        let Said::Phrase { form, .. } = &self.chart.edges[edge].said else { return None };
        Some(&self.chart.book.phrases[self.chart.book.forms[*form].phrase])
    }

    pub fn gap(&self, frame: usize, name: &str) -> Option<usize> {
        let Said::Phrase { form, gaps } = &self.chart.edges[self.frames[frame].edge].said else { return None };
        Some(gaps[self.chart.book.forms[*form].gaps.iter().position(|own| own == name)?])
    }

    /// Runs `work` one level down, within the limits on a reading.
    pub fn deeper<T>(&mut self, edge: usize, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.size += 1;
        if self.depth == limits::READING_DEPTH || self.size > limits::READING_BYTES {
            return Err(Refusal {
                message: "this comes to too many sentences, or to phrases nested too deep".to_owned(),
                edge,
            });
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }

    pub fn open(&mut self, edge: usize) -> usize {
        self.frames.push(Frame { edge, ..Frame::default() });
        self.frames.len() - 1
    }

    /// Writes out a gap that stands for a value, after whatever sentences it needs.
    pub fn value_of(&mut self, edge: usize, arguments: Vec<Value>) -> Outcome<Value> {
        let message = "the phrase for this has no `return`, and a value is needed".to_owned();
        self.run(edge, arguments, None)?.ok_or(Refusal { message, edge })
    }

    fn run(&mut self, edge: usize, arguments: Vec<Value>, then: Option<(usize, Block<'a>)>) -> Outcome<Option<Value>> {
        if let Said::Name(name) = &self.chart.edges[edge].said {
            return Ok(Some(Value::atom(name)));
        }
        let (Some(phrase), frame) = (self.phrase(edge), self.open(edge)) else { return Ok(None) };
        let sort = &self.chart.book.sorts[phrase.sort];
        if arguments.len() != sort.parameters.len() {
            let call =
                if sort.parameters.is_empty() { String::new() } else { format!("({})", sort.parameters.join(", ")) };
            return self.refuse(frame, format!("the phrase around this must write its gap as `{}{call}`", sort.name));
        }
        self.frames[frame].then = then;
        self.frames[frame].names.extend(sort.parameters.iter().map(String::as_str).zip(arguments));
        self.deeper(edge, |this| this.lines(frame, &phrase.body))?;
        Ok(self.frames[frame].returned.take())
    }

    /// What one of a phrase's own names is called in this use. A list and its element get the same prefix.
    pub fn local(&mut self, frame: usize, name: &str) -> Option<Value> {
        const PREFIXES: [&str; 9] = ["", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth"];
        let family =
            self.phrase(self.frames[frame].edge)?.locals.iter().find(|family| family.iter().any(|own| own == name))?;
        let taken = &self.chart.book.names.taken;
        let first = if family.iter().any(|own| taken.contains(own)) { "First" } else { "" };
        let prefixes = [first]
            .into_iter()
            .chain(PREFIXES.into_iter().skip(1))
            .map(str::to_owned)
            .chain((10..).map(|at| format!("No{at}")));
        let is_free = |name: String| !self.bound.contains(&name) && !taken.contains(&name);
        let prefix = { prefixes }.find(|prefix| family.iter().all(|own| is_free(format!("{prefix}{own}"))))?;
        self.bound.extend(family.iter().map(|own| format!("{prefix}{own}")));
        self.frames[frame].names.extend(family.iter().map(|own| (&**own, Value::atom(format!("{prefix}{own}")))));
        self.frames[frame].names.get(name).cloned()
    }

    fn lines(&mut self, frame: usize, lines: &'a [Line]) -> Outcome<()> {
        let mut branch = None;
        for line in lines {
            if self.frames[frame].returned.is_none() {
                branch = self.line(frame, line, branch)?;
            }
        }
        Ok(())
    }

    /// A pronoun that a block itself sets goes back to what it was when the block ends.
    fn scoped(&mut self, frame: usize, lines: &'a [Line]) -> Outcome<()> {
        let set = lines.iter().filter_map(|line| self.pronoun_set_by(&line.pieces));
        let before: Vec<_> = set.map(|name| (name, self.pronouns.get(name).cloned())).collect();
        self.deeper(self.frames[frame].edge, |this| this.lines(frame, lines))?;
        for (name, value) in before {
            match value {
                Some(value) => self.pronouns.insert(name, value),
                None => self.pronouns.remove(name),
            };
        }
        Ok(())
    }

    fn pronoun_set_by(&self, pieces: &'a [Piece]) -> Option<&'a str> {
        let [first, name, ..] = pieces else { return None };
        name.name().filter(|name| first.is("let") && self.chart.book.pronouns.contains_key(*name))
    }

    fn apart(&mut self, work: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome<Vec<Written>> {
        let outer = std::mem::take(&mut self.out);
        work(self)?;
        Ok(std::mem::replace(&mut self.out, outer))
    }

    fn line(&mut self, frame: usize, line: &'a Line, branch: Branch) -> Outcome<Branch> {
        let (pieces, block) = (&line.pieces[..], line.block.as_deref());
        let (is_else, key) =
            (pieces.first().is_some_and(|first| first.is("else")), pieces.first().and_then(Piece::name));
        let own_parts =
            self.phrase(self.frames[frame].edge).map_or(&[][..], |own| &self.chart.book.sorts[own.sort].parts);
        match (&pieces[usize::from(is_else && branch.is_some())..], block) {
            _ if is_else && branch == Some(true) => return Ok(branch),
            ([], Some(block)) if is_else => self.lines(frame, block)?,
            ([], Some(block)) => self.scoped(frame, block)?,
            ([first, condition @ ..], Some(block)) if first.is("if") || first.is("when") => {
                let condition = self.render(frame, condition)?;
                let Some(holds) = condition.truth() else {
                    return self.write(frame, format!("{} {}", first.text, condition.text), line).map(|()| None);
                };
                return self.lines(frame, if holds { block } else { &[] }).map(|()| Some(holds));
            }
            ([first, times @ .., _], Some(block)) if first.is("repeat") && self.render(frame, times)?.text == "1" => {
                self.lines(frame, block)?
            }
            _ if line.is_field && own_parts.iter().any(|part| part.pieces.first().and_then(Piece::name) == key) => {}
            ([_, _, rest @ ..], _)
                if line.is_field && key.and_then(|key| self.phrase(self.gap(frame, key)?)).is_some() =>
            {
                self.call(frame, &pieces[..1], Some(block.map_or(Block::Sentence(rest), Block::Lines)))?
            }
            (_, None) if self.sentence(frame, pieces)? => {}
            (_, Some(block)) if line.is_field && key == Some("Card") => self.token(frame, block)?,
            ([key, _, value @ ..], _) if line.is_field => {
                let value = self.render(frame, value)?.text;
                self.write(frame, format!("{}: {value}", key.text).trim_end().to_owned(), line)?
            }
            _ => {
                let text = self.render(frame, pieces)?.text;
                self.write(frame, text, line)?
            }
        }
        Ok(None)
    }

    fn write(&mut self, frame: usize, text: String, line: &'a Line) -> Outcome<()> {
        let block = line.block.as_deref().map(|block| self.apart(|this| this.scoped(frame, block))).transpose()?;
        let place = self.chart.place(&self.chart.edges[self.frames[frame].edge].words);
        self.size += text.len();
        self.out.push(Written { text, block, is_field: line.is_field, place });
        Ok(())
    }

    /// Carries out a sentence that is about the reading, and not the game. Gives whether this is one.
    fn sentence(&mut self, frame: usize, pieces: &'a [Piece]) -> Outcome<bool> {
        let is_gap = |piece: &Piece| piece.name().is_some_and(|name| self.gap(frame, name).is_some());
        match pieces {
            [_, _, _, value @ ..] if let Some(pronoun) = self.pronoun_set_by(pieces) => {
                let value =
                    if matches!(value, [only] if only.is("_")) { None } else { Some(self.render(frame, value)?) };
                self.pronouns.insert(pronoun, value);
            }
            [first, name, _, value @ ..] if first.is("let") => {
                let (value, name) = (self.render(frame, value)?, self.render(frame, std::slice::from_ref(name))?);
                self.write(frame, format!("let {} = {}", name.text, value.text), const { &Line::PLAIN })?;
            }
            [first, value @ ..] if first.is("return") => self.frames[frame].returned = Some(self.render(frame, value)?),
            [first, text] if first.is("refuse") && text.class == Class::Text => {
                let message = self.fill(frame, &text.text)?;
                return self.refuse(frame, message);
            }
            [only] if only.name() == Some("Then") => match self.frames[frame].then {
                Some((outer, Block::Lines(lines))) => self.scoped(outer, lines)?,
                Some((outer, Block::Sentence(pieces))) => {
                    let is_written = self.sentence(outer, pieces)?;
                    if !is_written {
                        let text = self.render(outer, pieces)?.text;
                        self.write(outer, text, const { &Line::PLAIN })?;
                    }
                }
                None => {}
            },
            [gap, member] if is_gap(gap) && member.text == ".Costs" => {
                let lines = self.apart(|this| this.call(frame, &pieces[..1], None))?;
                let (costs, rest): (Vec<_>, Vec<_>) = lines.into_iter().partition(Written::is_cost);
                self.out.extend(costs);
                self.frames[frame].unpaid.insert(&gap.text, rest);
            }
            [gap] if let Some(rest) = self.frames[frame].unpaid.get(&*gap.text) => self.out.extend(rest.clone()),
            [gap] if is_gap(gap) => self.call(frame, pieces, None)?,
            [gap, open, .., close] if is_gap(gap) && open.is("(") && close.is(")") => self.call(frame, pieces, None)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Writes out a gap that stands as a sentence. If it has a value too, that is kept for its next use.
    fn call(&mut self, frame: usize, pieces: &'a [Piece], then: Option<Block<'a>>) -> Outcome<()> {
        let Some(edge) = self.gap(frame, &pieces[0].text) else { return Ok(()) };
        let (arguments, _) = self.arguments(frame, edge, &pieces[1..])?;
        if let Some(value) = self.run(edge, arguments, then.map(|block| (frame, block)))? {
            self.frames[frame].names.insert(&pieces[0].text, value);
        }
        Ok(())
    }

    /// A `Card (0):` block declares a card of its own. Texts that describe the same one share it.
    fn token(&mut self, frame: usize, block: &'a [Line]) -> Outcome<()> {
        let outer = std::mem::take(&mut self.pronouns);
        let lines = self.apart(|this| this.lines(frame, block))?;
        self.pronouns = outer;
        let mut lines = self.tidied(lines);
        lines.sort_by_key(|line| !line.text.starts_with("Name:"));
        let name = lines.first().and_then(Written::key_and_value).filter(|(key, _)| *key == "Name");
        let Some(wanted) = name.map(|(_, name)| name.trim_matches('"').to_owned()) else {
            return self.refuse(frame, "the card that this phrase declares has no `Name:`");
        };
        let body = printed(&lines[1..]);
        let known = |name: &String| {
            self.earlier_tokens.get(name).or(self.tokens.iter().find(|own| own.0 == *name).map(|own| &own.1))
        };
        let fits =
            |name: &String| !self.chart.book.names.cards.contains(name) && known(name).is_none_or(|own| *own == body);
        let name =
            [wanted.clone()].into_iter().chain((2..).map(|at| format!("{wanted} {at}"))).find(fits).unwrap_or_default();
        if known(&name).is_none() {
            lines[0].text = format!("Name: {}", quoted(&name));
            let (text, place) = (NO_COPIES.to_owned(), lines[0].place.clone());
            self.tokens.push((name.clone(), body, Written { text, block: Some(lines), is_field: true, place }));
        }
        self.frames[frame].renamed = Some((quoted(&wanted), quoted(&name)));
        Ok(())
    }
}
