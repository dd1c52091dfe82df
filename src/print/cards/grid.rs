//! Where the cards and the cut marks lie on a sheet. All lengths are in millimetres.

use serde::Serialize;

use super::Settings;
use crate::{Error, ErrorCode};

/// Few printers reach nearer than this to the edge of the paper.
const PAPER_MARGIN: f64 = 6.0;
const WIDEST_BLEED: f64 = 10.0;

/// The cards lie in the middle of the sheet, so the grid is its own mirror image, and backs meet their faces.
#[derive(Serialize)]
pub struct Grid {
    /// The width and height of the paper.
    paper: [f64; 2],
    /// Whether the cards lie on their sides, because more fit that way. The paper stays upright.
    is_turned: bool,
    /// The centre of each card, in reading order.
    pub places: Vec<[f64; 2]>,
    /// The top left corner of the block of cards, with their bleed.
    corner: [f64; 2],
    /// The distance of each upright cut from the left edge, and of each level cut from the top.
    cuts: [Vec<f64>; 2],
}

impl Grid {
    pub fn new(Settings { paper, size, bleed, .. }: &Settings) -> Result<Grid, Error> {
        let (sheet, bleed) = (paper.size(), bleed.millimetres());
        if bleed > WIDEST_BLEED {
            return Err(Error::new(
                ErrorCode::OverLimit,
                format!("a bleed is at most {WIDEST_BLEED} mm wide"),
                "try `--bleed 3mm`",
            ));
        }
        let counts = |card: [f64; 2]| {
            [0, 1].map(|axis| ((sheet[axis] - 2.0 * PAPER_MARGIN) / (card[axis] + 2.0 * bleed)) as usize)
        };
        let capacity = |card| counts(card).iter().product::<usize>();
        let (upright, turned) = ([size.width, size.height], [size.height, size.width]);
        let is_turned = capacity(turned) > capacity(upright);
        let card = if is_turned { turned } else { upright };
        if capacity(card) == 0 {
            let [width, height] = sheet.map(|side| (side - 2.0 * (PAPER_MARGIN + bleed)).floor());
            let message = format!("a card of this size does not fit on {} paper", paper.name());
            return Err(Error::new(
                ErrorCode::OverLimit,
                message,
                format!("the largest that does is `--size {width}x{height}mm`"),
            ));
        }

        let (counts, pitch) = (counts(card), card.map(|side| side + 2.0 * bleed));
        let corner = [0, 1].map(|axis| (sheet[axis] - counts[axis] as f64 * pitch[axis]) / 2.0);
        let centres = [0, 1].map(|axis| {
            (0..counts[axis]).map(|place| corner[axis] + (place as f64 + 0.5) * pitch[axis]).collect::<Vec<_>>()
        });
        let cuts = [0, 1].map(|axis| {
            let half = card[axis] / 2.0;
            let mut cuts: Vec<f64> = centres[axis].iter().flat_map(|centre| [centre - half, centre + half]).collect();
            // With no bleed, neighbours share a cut.
            cuts.dedup_by(|a, b| (*a - *b).abs() < 1e-6);
            cuts
        });
        let places = centres[1].iter().flat_map(|&y| centres[0].iter().map(move |&x| [x, y])).collect();
        Ok(Grid { paper: sheet, is_turned, places, corner, cuts })
    }
}
