//! Arithmetic on measured figures.

/// A ratio for each of some programs, kernels or workloads.
pub struct Ratios(Vec<(String, f64)>);

impl<Name: Into<String>> FromIterator<(Name, f64)> for Ratios {
    fn from_iter<I: IntoIterator<Item = (Name, f64)>>(ratios: I) -> Ratios {
        Ratios(ratios.into_iter().map(|(name, ratio)| (name.into(), ratio)).collect())
    }
}

impl Ratios {
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, ratio)| (name.as_str(), *ratio))
    }

    /// The geometric mean.
    pub fn mean(&self) -> Option<f64> {
        let logarithms: f64 = self.iter().map(|(_, ratio)| ratio.ln()).sum();
        (!self.0.is_empty()).then(|| (logarithms / self.0.len() as f64).exp())
    }

    pub fn least(&self) -> Option<(&str, f64)> {
        self.iter().min_by(|left, right| left.1.total_cmp(&right.1))
    }

    pub fn greatest(&self) -> Option<(&str, f64)> {
        self.iter().max_by(|left, right| left.1.total_cmp(&right.1))
    }
}

/// A figure with three decimals, or with one from 10 on.
pub fn show(figure: f64) -> String {
    format!("{figure:.*}", if figure < 10.0 { 3 } else { 1 })
}
