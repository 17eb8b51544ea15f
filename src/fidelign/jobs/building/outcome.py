"""What ``build`` returns."""

from dataclasses import dataclass
from typing import Self

from fidelign.formats.project import Project
from fidelign.jobs.building.facts import Findings, counted


@dataclass(frozen=True)
class BuildReport:
    """The project, the stages that had to run, and its figures.

    ``kept``, ``noise``, ``untranslated``, ``corpus`` and ``held_out`` count sentence pairs.
    ``reason`` says why the ``engine`` was chosen, or why there is none.
    """

    project: Project
    stages: list[str]
    documents: int
    leftovers: int
    kept: int
    noise: int
    untranslated: int
    corpus: int
    terms: int
    engine: str | None
    reason: str
    held_out: int
    bleu: float | None
    chrf: float | None

    @classmethod
    def of(cls, project: Project, stages: list[str], found: Findings) -> Self:
        """From what the stages found."""
        return cls(
            project=project,
            stages=stages,
            documents=found.aligned["documents"],
            leftovers=found.aligned["leftovers"],
            kept=found.total("kept"),
            noise=found.total("noise"),
            untranslated=found.total("untranslated"),
            corpus=found.filtered["corpus"],
            terms=found.glossary["terms"],
            engine=found.trained["engine"],
            reason=found.trained["reason"],
            held_out=found.trained["held_out"],
            bleu=found.scored["bleu"] if found.scored else None,
            chrf=found.scored["chrf"] if found.scored else None,
        )

    def summary(self) -> str:
        """The figures, in words."""
        translator = f"none, because {self.reason}"
        if self.engine and self.bleu is None:
            translator = f"{self.engine}; too few sentences to spare for a score"
        elif self.engine:
            translator = (
                f"{self.engine}; BLEU {self.bleu:.1f} and chrF {self.chrf:.1f} "
                f"on {self.held_out:,} held-out pairs"
            )
        project = self.project
        lines = [
            f"{project.folder} is {'built' if self.stages else 'up to date'}, "
            f"{' to '.join(project.languages)}",
            f"  documents   {counted(self.documents, 'pair')}; {self.leftovers:,} in no pair",
            f"  memory      {counted(self.kept, 'sentence pair')}, {self.corpus:,} distinct",
            f"  left out    {self.noise:,} as noise, {self.untranslated:,} untranslated",
            f"  glossary    {counted(self.terms, 'term')}",
            f"  translator  {translator}",
            f"  report      {project.report}",
        ]
        return "\n".join(lines)
