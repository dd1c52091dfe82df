//! One tab of an `.xlsx` or `.ods` workbook, as the CSV that the language reads and a save keeps.
//!
//! A few kilobytes of archive can stand for billions of cells, so everything is measured before it is laid out.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Cursor, Read};

use calamine::{Data, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xlsx};
use cardlaw_lang::english::{list, on_one_line, suggest};
use cardlaw_lang::limits;
use cardlaw_lang::source::{Guess, Unreadable, normal_form};
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

/// Of the parts that hold cells, once they are unpacked. Markup takes many times the room of its text.
const UNPACKED_BYTES: u64 = 128 << 20;
/// A header is looked for in so many rows of each tab, when the import names none.
const TOP_ROWS: u32 = 50;
const MOST_TABS: usize = 200;

type Bytes<'a> = Cursor<&'a [u8]>;
/// The filled cells, by row and column.
type Cells = BTreeMap<(u32, u32), String>;

pub struct Tab {
    pub name: String,
    /// Whether the workbook has no other.
    pub is_only: bool,
    pub csv: String,
    pub guess: Option<Guess>,
}

fn damaged(cause: impl std::fmt::Display) -> Unreadable {
    let cause = format!("it is not a workbook that can be read ({})", on_one_line(&cause.to_string()));
    Unreadable::new(cause, "open it, and save it as `.xlsx` or `.ods` with no password")
}

fn too_large() -> Unreadable {
    let cause = format!(
        "a workbook unpacks to at most {} MiB, and has at most {} cells, and {} MiB of text in a tab",
        UNPACKED_BYTES >> 20,
        limits::WORDS,
        limits::FILE_BYTES >> 20
    );
    Unreadable::new(cause, "remove the rows, columns and tabs that are not needed")
}

/// With no tab named, it is the first that has a column of names.
pub fn read(bytes: &[u8], wanted: Option<&str>) -> Result<Tab, Unreadable> {
    let mut book = Workbook::open(bytes)?;
    let tabs: Vec<_> =
        book.sheets.sheets_metadata().iter().filter(|tab| tab.typ == SheetType::WorkSheet).cloned().collect();
    let (name, cells, guess) = match wanted {
        Some(wanted) => {
            let spelt = |name: &str| normal_form(name).trim().to_lowercase();
            let tab = tabs.iter().find(|tab| spelt(&tab.name) == spelt(wanted)).ok_or_else(|| {
                Unreadable::new(
                    format!("it has no tab called `{wanted}`"),
                    suggest(wanted, tabs.iter().map(|tab| &*tab.name), ""),
                )
            })?;
            (tab.name.clone(), book.cells(&tab.name)?, None)
        }
        None => {
            let visible = tabs.iter().filter(|tab| tab.visible == SheetVisible::Visible).take(MOST_TABS);
            book.likeliest(visible.map(|tab| &*tab.name))?
        }
    };
    Ok(Tab { name, is_only: tabs.len() == 1, csv: as_csv(&cells)?, guess })
}

struct Workbook<'a> {
    sheets: Sheets<Bytes<'a>>,
    /// Of an `.ods`, the cells that are merged over several rows, by tab.
    merged: BTreeMap<String, Vec<Dimensions>>,
}

impl<'a> Workbook<'a> {
    fn open(bytes: &'a [u8]) -> Result<Workbook<'a>, Unreadable> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut room = UNPACKED_BYTES;
        for at in 0..archive.len() {
            // An archive may lie about its sizes, so each part is really unpacked.
            let part = archive.by_index(at).map_err(damaged)?;
            let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(damaged)?;
            room = room.checked_sub(size).ok_or_else(too_large)?;
        }
        let Ok(content) = archive.by_name("content.xml") else {
            return Ok(Workbook {
                sheets: Sheets::Xlsx(Xlsx::new(Cursor::new(bytes)).map_err(damaged)?),
                merged: BTreeMap::new(),
            });
        };
        let merged = measure_ods(content)?;
        Ok(Workbook { sheets: Sheets::Ods(Ods::new(Cursor::new(bytes)).map_err(damaged)?), merged })
    }

    fn likeliest<'n>(
        &mut self,
        names: impl Iterator<Item = &'n str>,
    ) -> Result<(String, Cells, Option<Guess>), Unreadable> {
        let mut tabs = Vec::new();
        for name in names {
            let cells = self.cells(name)?;
            let likelihood = cardlaw_lang::header_likelihood(cells.range(..(TOP_ROWS, 0)).map(|(_, cell)| cell.trim()));
            if let Some(((top, _), (bottom, _))) = cells.keys().next().zip(cells.keys().next_back()) {
                tabs.push((name, top < bottom, likelihood));
            }
        }
        let best =
            tabs.iter().rev().max_by_key(|(_, has_rows, likelihood)| (*has_rows && *likelihood > 0, *likelihood));
        let (first, ..) =
            best.ok_or_else(|| Unreadable::new("it has no cards", "give it a header row, and a row for each card"))?;
        let others: Vec<_> =
            tabs.iter().filter(|(name, has_rows, _)| *has_rows && name != first).map(|tab| tab.0).collect();
        let guess = (!others.is_empty()).then(|| Guess {
            line: 0,
            message: format!(
                "only the tab `{first}` is read, and not {}",
                list(others.iter().map(|name| format!("`{name}`")), "or")
            ),
            help: format!("name each tab in an import of its own, as in `import cards from \"…\" tab \"{first}\".`"),
        });
        Ok(((*first).to_owned(), self.cells(first)?, guess))
    }

    fn cells(&mut self, tab: &str) -> Result<Cells, Unreadable> {
        let (mut cells, mut bytes) = (Cells::new(), 0);
        let mut add = |cells: &mut Cells, place: (u32, u32), text: String| {
            bytes += text.len();
            if !text.trim().is_empty() {
                cells.insert(place, text);
            }
            if cells.len() > limits::WORDS || bytes > limits::FILE_BYTES { Err(too_large()) } else { Ok(()) }
        };
        let merged = if let Sheets::Xlsx(book) = &mut self.sheets {
            let mut reader = book.worksheet_cells_reader(tab).map_err(damaged)?;
            while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
                add(&mut cells, cell.pos, shown(&cell.value.into(), cell.formula.is_some()))?;
            }
            drop(reader);
            book.merge_cells_by_sheet_name(tab).map_err(damaged)?
        } else {
            let range = self.sheets.worksheet_range(tab).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                add(&mut cells, (top + row as u32, left + column as u32), shown(value, false))?;
            }
            self.merged.get(tab).cloned().unwrap_or_default()
        };
        // A cell that is merged down a column belongs to each of the rows that have anything else in them.
        for Dimensions { start: (top, column), end: (bottom, _) } in
            merged.into_iter().filter(|area| area.start.0 < area.end.0)
        {
            let Some(text) = cells.get(&(top, column)).cloned() else { continue };
            let mut row = top;
            while let Some((&(next, _), _)) = cells
                .range((row.saturating_add(1), 0)..)
                .next()
                .filter(|((next, _), _)| (row + 1..=bottom).contains(next))
            {
                add(&mut cells, (next, column), text.clone())?;
                row = next;
            }
        }
        Ok(cells)
    }
}

/// A cell much as a spreadsheet would save it in CSV.
fn shown(value: &Data, is_formula: bool) -> String {
    match value {
        // A script may write formulas and leave them to the next program that opens the file.
        Data::Empty if is_formula => cardlaw_lang::NOT_CALCULATED.to_owned(),
        // A spreadsheet shows fifteen digits, which hides the error in a sum such as 0.1 + 0.2.
        Data::Float(number) => format!("{number:.14e}").parse::<f64>().unwrap_or(*number).to_string(),
        Data::DateTime(time) if time.is_duration() => {
            let minutes = (time.as_f64() * 24.0 * 60.0).round() as i64;
            format!("{}:{:02}", minutes / 60, minutes.abs() % 60)
        }
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (.., hour, minute, _, _) if time.as_f64() < 1.0 => format!("{hour}:{minute:02}"),
            (year, month, day, ..) => format!("{year}-{month:02}-{day:02}"),
        },
        other => other.to_string(),
    }
}

fn as_csv(cells: &Cells) -> Result<String, Unreadable> {
    let rows = cells.keys().map(|(row, _)| u64::from(*row) + 1).max().unwrap_or(0);
    let columns = cells.keys().map(|(_, column)| u64::from(*column) + 1).max().unwrap_or(0);
    if rows.saturating_mul(columns) > limits::WORDS as u64 {
        return Err(too_large());
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in 0..rows as u32 {
        let record = (0..columns as u32).map(|column| cells.get(&(row, column)).map_or("", String::as_str));
        writer.write_record(record).map_err(damaged)?;
    }
    String::from_utf8(writer.into_inner().map_err(damaged)?).map_err(damaged)
}

/// Calamine lays out every tab of an `.ods` as it opens, repeats and all, and does not say which cells are merged. This
/// refuses one that would be too large, and gives those cells.
fn measure_ods(content: impl Read) -> Result<BTreeMap<String, Vec<Dimensions>>, Unreadable> {
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(content)), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    let attribute = |element: &BytesStart, name: &str| Some(element.try_get_attribute(name).ok()??.value.into_owned());
    let count = |element: &BytesStart, name: &str| {
        attribute(element, name).and_then(|text| text.parse::<u32>().ok()).map_or(1, u64::from)
    };
    let (mut merged, mut tab) = (BTreeMap::<_, Vec<_>>::new(), String::new());
    // The cells and text of all tabs, and the extent of what is filled in this one.
    let (mut earlier_cells, mut bytes, mut height, mut width) = (0, 0u64, 0u64, 0u64);
    // Where the open cell ends, and how often it and its row are repeated.
    let (mut row, mut column, mut rows, mut copies) = (0, 0, 0, 0u64);
    loop {
        buffer.clear();
        let size = match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(merged),
            Event::Text(text) => text.len() as u64,
            Event::Start(element) => match element.name().as_ref() {
                "table:table" => {
                    let name = attribute(&element, "table:name").unwrap_or_default();
                    tab = quick_xml::escape::unescape(&name).map_err(damaged)?.into_owned();
                    (earlier_cells, height, width, row, copies) = (earlier_cells + height * width, 0, 0, 0, 0);
                    0
                }
                "table:table-row" => {
                    (rows, column, copies) = (count(&element, "table:number-rows-repeated"), 0, 0);
                    row += rows;
                    0
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    let (repeats, spanned) = (
                        count(&element, "table:number-columns-repeated"),
                        count(&element, "table:number-rows-spanned"),
                    );
                    let is_filled = element
                        .attributes()
                        .flatten()
                        .any(|own| own.key.as_ref().starts_with("office:") || own.key.as_ref() == "table:formula");
                    (column, copies) =
                        (column + repeats, if is_filled { repeats.saturating_mul(rows.max(1)) } else { 0 });
                    if is_filled {
                        (height, width) = (height.max(row).max(1), width.max(column));
                    }
                    if is_filled && spanned > 1 {
                        let (top, left) = (row.saturating_sub(1) as u32, column.saturating_sub(1) as u32);
                        let area =
                            Dimensions { start: (top, left), end: (top.saturating_add(spanned as u32 - 1), left) };
                        merged.entry(tab.clone()).or_default().push(area);
                    }
                    element.len() as u64
                }
                "text:s" => count(&element, "text:c"),
                _ => 1,
            },
            _ => 1,
        };
        bytes = bytes.saturating_add(size.saturating_mul(copies));
        if height.saturating_mul(width).saturating_add(earlier_cells) > limits::WORDS as u64 || bytes > UNPACKED_BYTES {
            return Err(too_large());
        }
    }
}
