//! The pictures in `docs/`, drawn from the app on the demo.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

use super::harness::Script;

const CELL: (f32, f32) = (8.4, 18.0);
const MARGIN: f32 = 12.0;
const GROUND: &str = "#16181d";

fn ink(cell: &Cell) -> &'static str {
    match cell.fg {
        Color::Blue => "#62a8ee",
        Color::Cyan => "#56b8c4",
        Color::Green => "#8fc46f",
        Color::Red => "#e5646c",
        Color::Magenta => "#c37fdc",
        _ if cell.modifier.contains(Modifier::DIM) => "#8a8f99",
        _ => "#d8dbe2",
    }
}

/// Lines are drawn as paths, since fonts leave gaps between box-drawing characters.
fn stroke(symbol: &str, (x, y): (f32, f32), cells: usize) -> Option<String> {
    let (w, h) = CELL;
    let (mid_x, mid_y) = (x + w / 2.0, y + h / 2.0);
    let corner = |from_x: f32, to_y: f32| {
        format!("M{from_x:.1} {mid_y}Q{mid_x:.1} {mid_y} {mid_x:.1} {:.1}V{to_y}", mid_y + (to_y - mid_y) / 2.0)
    };
    Some(match symbol {
        "─" | "━" => format!("M{x:.1} {mid_y}h{:.1}", w * cells as f32),
        "│" => format!("M{mid_x:.1} {y}v{h}"),
        "▎" | "▌" => format!("M{:.1} {y}v{h}", x + 2.0),
        "╭" => corner(x + w, y + h),
        "╮" => corner(x, y + h),
        "╰" => corner(x + w, y),
        "╯" => corner(x, y),
        _ => return None,
    })
}

fn svg(buffer: &Buffer) -> String {
    let (width, height) =
        (f32::from(buffer.area.width) * CELL.0 + 2.0 * MARGIN, f32::from(buffer.area.height) * CELL.1 + 2.0 * MARGIN);
    let (mut grounds, mut marks) = (String::new(), String::new());
    let is_plain = |cell: &Cell| cell.symbol().is_ascii() && cell.symbol() != " ";
    for (row, cells) in buffer.content.chunks(buffer.area.width.into()).enumerate() {
        let y = MARGIN + row as f32 * CELL.1;
        let mut column = 0;
        for styled in cells.chunk_by(|a, b| a.style() == b.style()) {
            let (style, x) = (&styled[0], MARGIN + column as f32 * CELL.0);
            let is_reversed = style.modifier.contains(Modifier::REVERSED);
            let band =
                [(is_reversed, y, CELL.1), (style.modifier.contains(Modifier::UNDERLINED), y + CELL.1 - 2.0, 1.0)];
            for (_, top, tall) in band.into_iter().filter(|(has, ..)| *has) {
                writeln!(
                    grounds,
                    r#"<rect x="{x:.1}" y="{top}" width="{:.1}" height="{tall}" fill="{}"/>"#,
                    styled.len() as f32 * CELL.0,
                    ink(style)
                )
                .unwrap();
            }
            let colour = if is_reversed { GROUND } else { ink(style) };
            // Each word is placed by itself, so that no font can push a column out of line.
            for word in styled.chunk_by(|a, b| {
                is_plain(a) && is_plain(b) || a.symbol() == b.symbol() && matches!(a.symbol(), "─" | "━" | " ")
            }) {
                let (symbol, x) = (word[0].symbol(), MARGIN + column as f32 * CELL.0);
                column += word.len();
                if let Some(path) = stroke(symbol, (x, y), word.len()) {
                    writeln!(
                        marks,
                        r#"<path d="{path}" fill="none" stroke="{colour}" stroke-width="{}"/>"#,
                        if matches!(symbol, "━" | "▌") { 3 } else { 1 }
                    )
                    .unwrap();
                } else if symbol != " " {
                    let words =
                        word.iter().map(Cell::symbol).collect::<String>().replace('&', "&amp;").replace('<', "&lt;");
                    let weight = if style.modifier.contains(Modifier::BOLD) { r#" font-weight="bold""# } else { "" };
                    writeln!(marks, r#"<text x="{x:.1}" y="{}" fill="{colour}"{weight}>{words}</text>"#, y + 13.5)
                        .unwrap();
                }
            }
        }
    }
    let font = "font-family=\"'DejaVu Sans Mono',Menlo,Consolas,monospace\" font-size=\"14\"";
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width:.0} {height:.0}\" {font}>\n<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"{GROUND}\"/>\n{grounds}{marks}</svg>\n"
    )
}

pub fn assert_is_pictured(name: &str, buffer: &Buffer) {
    crate::generated::assert_is_current(&format!("docs/pictures/{name}.svg"), &svg(buffer));
}

#[test]
fn the_pictures_match_the_app() {
    let mut form = Script::demo(110, 30);
    form.keys("tab j a tab tab")
        .write("Validation")
        .keys("tab")
        .write("The test compares bytes, so a harmless change of key order failed it three times.");
    form.keys("tab").write("Have task files say what counts as equal.").keys("shift-tab shift-tab shift-tab shift-tab");
    let pictures = [
        ("recover", Script::demo(110, 36).buffer()),
        ("rules", Script::demo(120, 20).keys("tab tab tab space space space space space P y g").buffer()),
        ("guard", Script::demo(110, 24).keys("tab tab tab /").write("passenger").keys("enter !").buffer()),
        ("curate", form.buffer()),
        ("digest", Script::demo(110, 28).keys("tab tab d").buffer()),
    ];
    for (name, buffer) in pictures {
        assert_is_pictured(name, &buffer);
    }
}
