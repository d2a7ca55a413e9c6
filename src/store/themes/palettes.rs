//! Themes made from the palettes that the opaline crate collects.

use anstyle::RgbColor;
use opaline::OpalineColor as Colour;

/// Each role that is text, with its style and the palette's name for its colour.
const INKS: [(&str, &str, &str); 15] = [
    ("muted", "", "text.muted"),
    ("accent", "bold ", "accent.primary"),
    ("error", "bold ", "error"),
    ("urgent", "bold ", "warning"),
    ("broken", "bold ", "error"),
    ("done", "bold ", "success"),
    ("warning", "", "accent.tertiary"),
    ("working", "", "info"),
    ("person", "bold ", "text.primary"),
    ("tool", "", "code.function"),
    ("added", "", "success"),
    ("removed", "", "error"),
    ("code", "", "code.number"),
    ("keyword", "", "code.keyword"),
    ("literal", "", "code.string"),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    opaline::builtins::builtin_names().iter().map(|(name, _)| *name)
}

/// As a theme's file would have it. A colour that is too faint is moved towards black or white.
pub fn text(name: &str) -> Option<String> {
    let palette = opaline::load_by_name(name)?;
    let extreme = if palette.is_dark() { Colour::new(255, 255, 255) } else { Colour::new(0, 0, 0) };
    let shade = |token, least: &[(Colour, f64)]| {
        let mut shades = (0..=50_u8).map(|step| palette.color(token).lerp(extreme, f32::from(step) / 50.0));
        shades.find(|&shade| least.iter().all(|&(ground, least)| contrast(shade, ground) >= least)).unwrap_or(extreme)
    };
    let ground = palette.color("bg.base");
    let selected = shade("bg.base", &[(ground, 1.2)]);
    let ink = |token| shade(token, &[(ground, 4.5), (selected, 3.5)]);
    let [border, base, found] = [shade("border.unfocused", &[(ground, 1.5)]), ink("text.primary"), ink("warning")];
    let mut text = format!(
        "base = '{base} on {ground}'\nborder = '{border}'\nselected = 'on {selected}'\nfound = '{ground} on {found}'\n"
    );
    text.extend(INKS.map(|(role, style, token)| format!("{role} = '{style}{}'\n", ink(token))));
    Some(text)
}

/// WCAG's ratio, in true colour or in the nearest of 256, whichever is less.
fn contrast(one: Colour, other: Colour) -> f64 {
    let exact = [one, other].map(|colour| RgbColor(colour.r, colour.g, colour.b));
    let nearest = exact.map(|rgb| anstyle_lossy::xterm_to_rgb(anstyle_lossy::rgb_to_xterm(rgb), Default::default()));
    let ratio = |[one, other]: [f64; 2]| (one.max(other) + 0.05) / (one.min(other) + 0.05);
    ratio(exact.map(luminance)).min(ratio(nearest.map(luminance)))
}

/// Relative luminance, as WCAG defines it.
pub fn luminance(RgbColor(r, g, b): RgbColor) -> f64 {
    let linear = |part: u8| match f64::from(part) / 255.0 {
        part if part <= 0.04045 => part / 12.92,
        part => ((part + 0.055) / 1.055).powf(2.4),
    };
    0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b)
}
