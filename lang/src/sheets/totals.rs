//! Finds the rows that add up others, whatever they are called.

use super::glossary::{Column, plain};
use super::rows::Row;
use super::values::approximately;

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "total", "totals", "subtotal", "grandtotal", "sum", "summe", "gesamt", "insgesamt", "somme", "suma", "soma", "summa",
    "totale", "totaal", "razem", "итого", "всего", "合計", "合计", "총계",
];

/// These may stand beside a word for a total without making it a card's name, as `War` does in `Total War`.
#[rustfmt::skip]
const DECK_WORDS: &[&str] = &[
    "card", "cards", "copies", "deck", "size", "all", "grand", "sub", "count", "qty", "quantity", "number", "of", "in",
    "the", "karten", "cartes", "cartas",
];

const MEAN_WORDS: &[&str] = &["average", "avg", "mean", "median", "durchschnitt", "moyenne", "promedio"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Its numbers add up, and it is called a total and no more, or has no name.
    Total,
    /// Its numbers add up, and it stands apart from the cards.
    AddsUp,
    /// Its name or its place is that of a total, though its numbers are not.
    LooksLikeTotal,
}

/// Of some rows, by column.
#[derive(Clone, Default)]
struct Sums {
    rows: usize,
    numbers: Vec<f64>,
    filled: Vec<usize>,
}

impl Sums {
    fn add(&mut self, row: &Row, columns: &[Option<Column>]) {
        self.numbers.resize(columns.len(), 0.0);
        self.filled.resize(columns.len(), 0);
        self.rows += 1;
        for (at, cell) in row.cells.iter().enumerate().take(columns.len()).filter(|(_, cell)| !cell.is_empty()) {
            self.numbers[at] += approximately(cell).unwrap_or_default();
            self.filled[at] += 1;
        }
    }

    /// Whether a row's copies are these rows' together, or else each of its numbers is their sum or their mean.
    fn are_given_by(&self, row: &Row, columns: &[Option<Column>], fewest: usize) -> bool {
        if self.rows < fewest {
            return false;
        }
        let is_near = |a: f64, b: f64, within: f64| a != 0.0 && (a - b).abs() < within;
        let numbers = || (0..columns.len()).filter_map(|at| Some((at, approximately(row.cell(at))?)));
        let is_sum = |&(at, number): &(usize, f64)| is_near(number, self.numbers[at], 1e-6);
        let is_mean = |&(at, number): &(usize, f64)| is_near(number, self.numbers[at] / self.filled[at] as f64, 0.051);
        // An empty cell is one copy, though a spreadsheet's sum leaves it out.
        let counts_blanks = |&(at, number): &(usize, f64)| {
            is_near(number, self.numbers[at] + (self.rows - self.filled[at]) as f64, 1e-6)
        };
        match numbers().find(|(at, _)| columns[*at] == Some(Column::Copies)) {
            Some(copies) => is_sum(&copies) || counts_blanks(&copies),
            None => numbers().any(|cell| is_sum(&cell)) && numbers().all(|cell| is_sum(&cell) || is_mean(&cell)),
        }
    }

    /// Whether the row leaves empty a column that all of these fill.
    fn fill_more_than(&self, row: &Row) -> bool {
        self.filled.iter().enumerate().any(|(at, &filled)| filled == self.rows && is_blank(row.cell(at)))
    }
}

fn is_blank(cell: &str) -> bool {
    !cell.contains(char::is_alphanumeric)
}

fn words(cell: &str) -> impl Iterator<Item = String> {
    cell.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn has_any(cell: &str, wanted: &[&str]) -> bool {
    words(cell).any(|word| wanted.contains(&&*word))
}

/// A table's rows, with what is asked of each more than once.
struct Judge<'t> {
    rows: &'t [Row],
    columns: &'t [Option<Column>],
    name: usize,
    /// Whether each row has any text beside its label.
    has_text: Vec<bool>,
}

impl Judge<'_> {
    fn label(&self, at: usize) -> &str {
        let row = &self.rows[at];
        if row.cell(self.name).is_empty() { row.filled().next().unwrap_or_default() } else { row.cell(self.name) }
    }

    fn follows_gap(&self, at: usize) -> bool {
        at > 0 && self.rows.get(at).is_some_and(|row| row.number > self.rows[at - 1].number + 1)
    }

    fn is_called_summary(&self, at: usize) -> bool {
        at < self.rows.len() && (has_any(self.label(at), WORDS) || has_any(self.label(at), MEAN_WORDS))
    }

    /// Of the cards that a row without text would head: those with text, down to the next gap.
    fn section_under(&self, at: usize) -> Sums {
        let mut sums = Sums::default();
        let section = (at + 1..self.rows.len()).take_while(|&next| self.has_text[next] && !self.follows_gap(next));
        section.for_each(|next| sums.add(&self.rows[next], self.columns));
        sums
    }

    /// `others` are the sets of rows that it may add up.
    fn verdict(&self, at: usize, others: &[&Sums], is_in_foot: bool) -> Option<Verdict> {
        let (row, label, has_text) = (&self.rows[at], self.label(at), self.has_text[at]);
        let is_nameless = row.cell(self.name).is_empty();
        let is_only_total =
            has_any(label, WORDS) && words(label).all(|word| WORDS.contains(&&*word) || DECK_WORDS.contains(&&*word));
        let fewest = if is_nameless || is_only_total && plain(label).contains("total") { 1 } else { 2 };
        let added = others.iter().find(|sums| sums.are_given_by(row, self.columns, fewest));
        let (is_last, is_called) = (at + 1 == self.rows.len(), self.is_called_summary(at));
        let stands_apart =
            is_last || self.follows_gap(at) || self.follows_gap(at + 1) || self.is_called_summary(at + 1);
        let is_barer = || others.iter().any(|sums| sums.rows > 1 && sums.fill_more_than(row));
        let has_number = row.filled().any(|cell| approximately(cell).is_some());
        let opens_foot = is_in_foot && at > 0 && (self.follows_gap(at) || self.is_called_summary(at - 1));
        match added {
            Some(_) if !has_text && (is_nameless || is_only_total) => Some(Verdict::Total),
            Some(sums) if !has_text && (stands_apart || is_called || sums.fill_more_than(row)) => Some(Verdict::AddsUp),
            Some(_) if is_last && (is_called || is_nameless || has_any(label, DECK_WORDS)) => Some(Verdict::AddsUp),
            _ if is_nameless => None,
            _ if !has_text && self.section_under(at).are_given_by(row, self.columns, 2) => Some(Verdict::AddsUp),
            _ if is_only_total || !has_text && is_called && (is_last || is_barer()) => Some(Verdict::LooksLikeTotal),
            _ if opens_foot && has_number && is_barer() => Some(Verdict::LooksLikeTotal),
            _ => None,
        }
    }
}

/// A verdict for each row of a table that is not plainly a card. `earlier` holds the copies in the tables above.
pub fn judge(rows: &[Row], columns: &[Option<Column>], earlier: &mut f64) -> Vec<Option<Verdict>> {
    let copies = Column::Copies.place_in(columns);
    let mut judge =
        Judge { rows, columns, name: Column::Name.place_in(columns).unwrap_or_default(), has_text: Vec::new() };
    let has_text = |at: usize| {
        let mut read = rows[at].cells.iter().zip(columns).filter(|(_, column)| column.is_some());
        read.any(|(cell, _)| cell != judge.label(at) && !is_blank(cell) && approximately(cell).is_none())
    };
    judge.has_text = (0..rows.len()).map(has_text).collect();
    // The foot is the rows under the last one with text.
    let foot = judge.has_text.iter().rposition(|&has_text| has_text).map_or(rows.len(), |last| last + 1);
    let (mut block, mut table, mut below) = (Sums::default(), Sums::default(), Sums::default());
    rows.iter().skip(1).for_each(|row| below.add(row, columns));
    let mut verdicts = Vec::new();
    for (at, row) in rows.iter().enumerate() {
        let mut sheet = table.clone();
        if let Some(sum) = copies.and_then(|copies| sheet.numbers.get_mut(copies)) {
            *sum += *earlier;
        }
        let others = if at == 0 { vec![&below] } else { vec![&block, &table, &sheet] };
        let verdict = judge.verdict(at, &others, at >= foot);
        if verdict.is_some() || judge.follows_gap(at) {
            block = Sums::default();
        }
        if verdict.is_none() {
            block.add(row, columns);
            table.add(row, columns);
        }
        verdicts.push(verdict);
    }
    *earlier += copies.and_then(|copies| table.numbers.get(copies)).unwrap_or(&0.0);
    verdicts
}
