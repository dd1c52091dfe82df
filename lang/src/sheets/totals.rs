//! Finds the rows that add up others, whatever they are called.

use super::glossary::{Column, plain};
use super::rows::Row;
use super::values::approximately;

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "total", "totals", "subtotal", "grandtotal", "sum", "summe", "gesamt", "insgesamt", "somme", "suma", "soma", "summa",
    "totale", "totaal", "razem", "итого", "всего", "合計", "合计", "총계",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Its numbers add up, and it is called a total or has no name.
    Total,
    /// Its numbers add up, and it stands apart from the cards.
    AddsUp,
    CalledTotal,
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

fn has_total_word(cell: &str) -> bool {
    cell.split(|letter: char| !letter.is_alphabetic()).any(|word| WORDS.contains(&&*word.to_lowercase()))
}

/// A verdict for each row of a table that is not plainly a card. `earlier` holds the copies in the tables above.
pub fn judge(rows: &[Row], columns: &[Option<Column>], earlier: &mut f64) -> Vec<Option<Verdict>> {
    let find = |wanted: Column| columns.iter().position(|column| column.as_ref() == Some(&wanted));
    let (name, copies) = (find(Column::Name).unwrap_or_default(), find(Column::Copies));
    let (mut block, mut table, mut below) = (Sums::default(), Sums::default(), Sums::default());
    rows.iter().skip(1).for_each(|row| below.add(row, columns));
    let mut verdicts = Vec::new();
    for (at, row) in rows.iter().enumerate() {
        let label = if row.cell(name).is_empty() { row.filled().next().unwrap_or_default() } else { row.cell(name) };
        let is_called = has_total_word(label) || row.cell(name).is_empty();
        let has_text = (0..columns.len()).filter(|&column| columns[column].is_some()).any(|column| {
            let cell = row.cell(column);
            cell != label && !is_blank(cell) && approximately(cell).is_none()
        });
        let mut sheet = table.clone();
        if let Some(sum) = copies.and_then(|copies| sheet.numbers.get_mut(copies)) {
            *sum += *earlier;
        }
        let fewest = if is_called { 1 } else { 2 };
        let candidates = if at == 0 { vec![&below] } else { vec![&block, &table, &sheet] };
        let added = candidates.into_iter().find(|sums| sums.are_given_by(row, columns, fewest));
        let is_last = at + 1 == rows.len();
        let has_gap = |other: Option<&Row>| other.is_some_and(|other| other.number.abs_diff(row.number) > 1);
        let stands_apart = is_last || has_gap(rows.get(at + 1)) || at > 0 && has_gap(rows.get(at - 1));
        let verdict = match added {
            Some(_) if is_called && !has_text => Some(Verdict::Total),
            Some(sums) if !has_text && (stands_apart || sums.fill_more_than(row)) => Some(Verdict::AddsUp),
            Some(_) if is_called && is_last => Some(Verdict::AddsUp),
            _ if row.cell(name).is_empty() => None,
            _ if WORDS.contains(&&*plain(label)) || is_called && is_last && !has_text => Some(Verdict::CalledTotal),
            _ => None,
        };
        if verdict.is_some() || at > 0 && has_gap(rows.get(at - 1)) {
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
