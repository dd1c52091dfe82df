//! The files that cards name as their `Image`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use cardlaw_lang::diagnostic as lang;
use cardlaw_lang::english::excerpt;
use cardlaw_lang::program::Sort;
use cardlaw_lang::source::{Span, is_image_name};
use cardlaw_lang::split_tab;

use crate::error::ErrorCode;
use crate::files::{as_on_disk, is_on_network, read_bytes};
use crate::{Diagnostic, Error, Game};

const LARGEST: usize = 16 << 20;
/// A browser cannot open a page much larger than this.
const LARGEST_IN_ALL: usize = 256 << 20;
/// Enough of a file to tell what it is.
const HEAD: usize = 4096;

/// The file that a card names as its `Image`, which may or may not be there.
#[derive(Clone, Debug)]
pub struct Image {
    path: PathBuf,
    /// A game from a stranger must not show the host's other pictures to their guests.
    folder: PathBuf,
    span: Span,
}

fn media_type(head: &[u8]) -> Option<&'static str> {
    match infer::get(head) {
        Some(kind) if kind.matcher_type() == infer::MatcherType::Image => Some(kind.mime_type()),
        _ => String::from_utf8_lossy(head).contains("<svg").then_some("image/svg+xml"),
    }
}

impl Image {
    /// Where it should be.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its file and its media type. The error finishes the sentence "it cannot be shown: …".
    fn find(&self) -> Result<(PathBuf, &'static str), String> {
        const OUTSIDE: &str = "it lies outside the game's folder";
        if is_on_network(&self.path) {
            return Err(OUTSIDE.to_owned());
        }
        let path = as_on_disk(&self.path)?.canonicalize().map_err(|_| "there is no such file")?;
        let facts = path.metadata().map_err(|error| error.kind().to_string())?;
        if !path.starts_with(&self.folder) {
            return Err(OUTSIDE.to_owned());
        }
        if !facts.is_file() || !is_image_name(&path.to_string_lossy()) {
            return Err("it is no PNG, JPEG, GIF, WebP, AVIF or SVG file".to_owned());
        }
        if facts.len() > LARGEST as u64 {
            return Err(format!("it is larger than {} MiB", LARGEST >> 20));
        }
        let mut head = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(HEAD as u64).read_to_end(&mut head))
            .map_err(|error| error.kind().to_string())?;
        Ok((path, media_type(&head).ok_or("what it holds is no image")?))
    }

    /// Its media type and its bytes. The error finishes the sentence "it cannot be shown: …".
    pub fn read(&self) -> Result<(&'static str, Vec<u8>), String> {
        let (path, kind) = self.find()?;
        Ok((kind, read_bytes(&path, LARGEST)?))
    }
}

/// The address that holds a whole file, for a page that needs no other.
pub fn data_address(media_type: &str, bytes: impl AsRef<[u8]>) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

/// The images of some cards as a page holds them: each file once, however many cards show it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EmbeddedArt {
    /// The `data:` address of each file.
    pub addresses: Vec<String>,
    /// Each card's place among the addresses. A card whose image cannot be shown has none.
    pub cards: BTreeMap<String, usize>,
}

impl EmbeddedArt {
    /// Reads the images, which come from [`Game::images`]. It fails if they are too large for one page.
    pub fn new(images: &BTreeMap<String, Image>) -> Result<EmbeddedArt, Error> {
        let (mut art, mut places, mut size) = (EmbeddedArt::default(), BTreeMap::new(), 0);
        for (card, image) in images {
            let place = *places.entry(image.path()).or_insert_with(|| {
                let (kind, bytes) = image.read().ok()?;
                size += bytes.len();
                art.addresses.push(data_address(kind, bytes));
                Some(art.addresses.len() - 1)
            });
            if size > LARGEST_IN_ALL {
                let message =
                    format!("the images come to more than the {} MiB that a page holds", LARGEST_IN_ALL >> 20);
                return Err(Error::new(
                    ErrorCode::OverLimit,
                    message,
                    "scale them down; 750 pixels is wide enough for a printed card",
                ));
            }
            if let Some(place) = place {
                art.cards.insert(card.clone(), place);
            }
        }
        Ok(art)
    }
}

impl Game {
    /// The cards' images, by their names. A game that is not read from the disk, as a save's is not, has none.
    pub fn images(&self) -> BTreeMap<String, Image> {
        let (program, schema) = (&self.inner.program, self.inner.schema());
        let folder_of = |file| {
            let path = Path::new(split_tab(&program.sources.file(file).key).0);
            path.parent().filter(|_| path.is_absolute())
        };
        let image = |card| {
            let property = schema.image?;
            let declared = schema.properties.span(property).placed();
            let span = schema.image_places.get(&card).copied().or(declared)?;
            let name = schema.show(*schema.printed_value(card, property).first()?, Sort::Text);
            // A game's own property of this name may mean something else.
            if name.is_empty() || declared.is_some() && !is_image_name(&name) {
                return None;
            }
            let (own, root) = (folder_of(span.file)?, folder_of(program.root)?);
            let folder = if own.starts_with(root) { root } else { own };
            let path = [own, root].map(|folder| folder.join(name.replace('\\', "/")));
            let path = path.iter().find(|path| path.exists()).unwrap_or(&path[0]).clone();
            Some((schema.cards.name(card).to_owned(), Image { path, folder: folder.to_owned(), span }))
        };
        schema.cards.ids().filter_map(image).collect()
    }

    /// Those of [`Game::warnings`] that say why an image cannot be shown.
    pub fn image_warnings(&self) -> Vec<Diagnostic> {
        self.warnings_about(&self.images())
    }

    pub(crate) fn warnings_about(&self, images: &BTreeMap<String, Image>) -> Vec<Diagnostic> {
        let mut images: Vec<(&String, &Image)> = images.iter().collect();
        images.sort_by_key(|(_, image)| image.span);
        let warning = |(card, image): &(&String, &Image)| {
            let message = format!("the image of \"{}\" cannot be shown: {}", excerpt(card), image.find().err()?);
            let help = "give the path of an image from this file's folder, as in `art/ox.png`";
            Some(Diagnostic::new(
                &lang::Diagnostic::warning(ErrorCode::BadImage, image.span, message).help(help),
                self.sources(),
            ))
        };
        images.iter().filter_map(warning).collect()
    }
}
