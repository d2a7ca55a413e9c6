//! Turns what `tmux capture-pane -e -N -p` prints into a picture: `svg COLUMNS LINES <screen >picture.svg`.

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::num::NonZeroU16;

use vt100::{Cell, Color};

const CELL: (usize, usize) = (9, 18);
const MARGIN: usize = 12;

fn colour(colour: Color, default: &str) -> String {
    let anstyle::RgbColor(r, g, b) = match colour {
        Color::Default => return default.into(),
        Color::Idx(index) => anstyle_lossy::xterm_to_rgb(index.into(), anstyle_lossy::palette::WIN10_CONSOLE),
        Color::Rgb(r, g, b) => (r, g, b).into(),
    };
    format!("#{r:02x}{g:02x}{b:02x}")
}

fn ink_and_ground(cell: &Cell) -> (String, String) {
    let (ink, ground) = (colour(cell.fgcolor(), "#d7dae0"), colour(cell.bgcolor(), "#16181d"));
    if cell.inverse() { (ground, ink) } else { (ink, ground) }
}

fn attributes(cell: &Cell) -> String {
    let styles = [
        (cell.bold(), " font-weight='bold'"),
        (cell.dim(), " opacity='.6'"),
        (cell.italic(), " font-style='italic'"),
        (cell.underline(), " text-decoration='underline'"),
    ];
    format!("fill='{}'", ink_and_ground(cell).0) + &styles.map(|(is_on, style)| if is_on { style } else { "" }).concat()
}

fn main() -> io::Result<()> {
    let size: Vec<NonZeroU16> = std::env::args().skip(1).flat_map(|number| number.parse()).collect();
    let mut terminal = vt100::Parser::new(size[1], size[0], 0);
    let size = [size[0].get(), size[1].get()];
    terminal.process(io::read_to_string(io::stdin())?.trim_end_matches('\n').replace('\n', "\r\n").as_bytes());
    let cell = |line, column| terminal.screen().cell(line, column).unwrap();

    let (paper, mut grounds, mut texts) = (ink_and_ground(cell(0, 0)).1, String::new(), String::new());
    for line in 0..size[1] {
        let cells: Vec<_> =
            (0..size[0]).map(|column| (MARGIN + usize::from(column) * CELL.0, cell(line, column))).collect();
        let y = MARGIN + usize::from(line) * CELL.1;
        for run in cells.chunk_by(|(_, one), (_, other)| ink_and_ground(one).1 == ink_and_ground(other).1) {
            let (x, width, fill) = (run[0].0, run.len() * CELL.0, ink_and_ground(run[0].1).1);
            if fill != paper {
                writeln!(grounds, "<rect x='{x}' y='{y}' width='{width}' height='{}' fill='{fill}'/>", CELL.1).unwrap();
            }
        }
        // Signs may come from another font, so each is placed by itself.
        let is_plain =
            |cell: &Cell| cell.contents().chars().all(|c| c.is_ascii_graphic() || c == '─') && cell.has_contents();
        for run in cells
            .chunk_by(|(_, one), (_, other)| attributes(one) == attributes(other) && is_plain(one) && is_plain(other))
        {
            let text: String = run.iter().map(|(_, cell)| cell.contents()).collect();
            let (x, width, escaped) = (run[0].0, run.len() * CELL.0, text.replace('&', "&amp;").replace('<', "&lt;"));
            let length = if run.len() > 1 { format!(" textLength='{width}'") } else { String::new() };
            if !text.trim().is_empty() {
                writeln!(texts, "<text x='{x}' y='{}'{length} {}>{escaped}</text>", y + 14, attributes(run[0].1))
                    .unwrap();
            }
        }
    }
    let (width, height) = (usize::from(size[0]) * CELL.0 + 2 * MARGIN, usize::from(size[1]) * CELL.1 + 2 * MARGIN);
    write!(
        io::stdout(),
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' font-size='15' \
        font-family='DejaVu Sans Mono, Menlo, Consolas, monospace'>\n\
        <rect width='{width}' height='{height}' rx='8' fill='{paper}'/>\n{grounds}{texts}</svg>\n"
    )
}
