"""Which data sets there are, who collected them and where their files are."""

from dataclasses import dataclass

# The commits of clustrd 1.4.0 and pls 2.9-0 in CRAN's mirror on GitHub.
ADDRESS_OF_PACKAGE = {
    "clustrd": "https://raw.githubusercontent.com/cran/clustrd/"
    "fa68e5aa78bbda8661a1f0f0739dfa291166aa59/data/",
    "pls": "https://raw.githubusercontent.com/cran/pls/"
    "3b7a1cbfcf07a114676a7da9692f1f70606efb44/data/",
}


@dataclass(frozen=True)
class Dataset:
    """A data set of an R package. One with no ``sha256`` is bundled; the rest are downloaded."""

    package: str
    file: str
    content: str
    credit: str
    sha256: str | None = None


CATALOGUE = {
    "iris": Dataset(
        "datasets",
        "iris.rds",
        "Sepals and petals of 150 irises of three species",
        "Collected by Edgar Anderson (1935); published by R. A. Fisher (1936)",
    ),
    "USArrests": Dataset(
        "datasets",
        "USArrests.rds",
        "Arrest rates and urban share of the 50 US states in 1973",
        "World Almanac 1975 and US Statistical Abstracts 1975, as given by McNeil (1977)",
    ),
    "mtcars": Dataset(
        "datasets",
        "mtcars.rds",
        "Fuel use, design and performance of 32 cars",
        "Motor Trend magazine (1974), as given by Henderson and Velleman (1981)",
    ),
    "quakes": Dataset(
        "datasets",
        "quakes.rds",
        "Place, depth and magnitude of 1,000 earthquakes near Fiji",
        "John Woodhouse, Harvard University, through Harvard's PRIM-H project",
    ),
    "bribery": Dataset(
        "clustrd",
        "bribery.rda",
        "55 bribery cases reported in Russian newspapers",
        "Mirkin (2005)",
        "881ae095bd51c9d8116be82c2f4fb4df3de7fffe0c412429b5094758befc0527",
    ),
    "cmc": Dataset(
        "clustrd",
        "cmc.rda",
        "Contraceptive choice of 1,473 married women in Indonesia",
        "1987 National Indonesia Contraceptive Prevalence Survey, prepared by Tjen-Sien Lim",
        "357f7747e01ee5476ca21b8cc94ab5a3c7e5ec32abb8244c5bef5ca1201944da",
    ),
    "diamond": Dataset(
        "clustrd",
        "diamond.rda",
        "Weight, grade and price of 308 diamonds sold in Singapore",
        "Chu (2001)",
        "bfe794be08e0bd5ed9197e2b2989ee6e866ab406fd203d6f06b23ee4ae6fbd53",
    ),
    "hsq": Dataset(
        "clustrd",
        "hsq.rda",
        "993 sets of answers to the Humor Styles Questionnaire",
        "An online run of the questionnaire of Martin et al. (2003)",
        "a1ca7b2bb486da90344e005671be342078327418fc112bedc9f9da1d6095d1d3",
    ),
    "macro": Dataset(
        "clustrd",
        "macro.rda",
        "Six economic indicators of 20 OECD countries in 1999",
        "OECD figures, as given by Vichi and Kiers (2001)",
        "f9a63dde5ee699047955f6248d7cd48f0c6bd733a1862ac3035a164f0823a43f",
    ),
    "mybond": Dataset(
        "clustrd",
        "mybond.rda",
        "Budget, takings, ratings and cast of 26 James Bond films",
        "Compiled for clustrd, mostly from Wikipedia",
        "a424a929db497e6e569d6c749e258cfcc974cdb7c86f28deb2da3fa4896df6c8",
    ),
    "gasoline": Dataset(
        "pls",
        "gasoline.RData",
        "Near-infrared spectra and octane numbers of 60 gasolines",
        "Kalivas (1997)",
        "fdfd17ff9a407d9ee04d0c966aab3e4f2e0390c39724cab99334c74b842acbdd",
    ),
    "mayonnaise": Dataset(
        "pls",
        "mayonnaise.RData",
        "162 near-infrared spectra of mayonnaise made from six oils",
        "Indahl, Sahni, Kirkhus and Næs (1999)",
        "5076816e44e7a4e9a311e9b608a8becc481da7d099b9f104b0c1ff90cba0f4da",
    ),
    "oliveoil": Dataset(
        "pls",
        "oliveoil.RData",
        "Chemical and sensory measures of 16 olive oils",
        "Massart et al. (1998)",
        "3be955e6b7fe477a133f45bedbe63c32b90822a35ee46a26af072c48484a925f",
    ),
    "yarn": Dataset(
        "pls",
        "yarn.RData",
        "Near-infrared spectra and densities of 28 PET yarns",
        "Swierenga, de Weijer, van Wijk and Buydens (1999)",
        "b677a8c6affeb0f2228e46ba58762293a5cee66b79f38f3b946b886d96e2b5ea",
    ),
}
