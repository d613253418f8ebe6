"""The steps of `nbgrader generate_assignment`, which is where the gradebook's points change."""

from nbformat import NotebookNode
from nbgrader import api
from nbgrader.preprocessors import SaveCells

from nmsgrade.authoring import editions
from nmsgrade.gradebook.ledger import transaction


class SaveReweighted(SaveCells):
    """Enters the cells in the gradebook. If their points change, marks keep their share of them."""

    def _create_notebook(self, nb: NotebookNode) -> None:
        """The points and the marks change in one transaction. nbgrader would commit each cell."""
        book: api.Gradebook = self.gradebook
        book.db.remove()
        with book.engine.begin() as connection:
            # A session that joins a connection's transaction leaves the commit to that connection.
            book.db.configure(bind=connection)
            with transaction(book, self.assignment_id) as ledger:
                super()._create_notebook(nb)
                ledger.rows.read_cells()


STEPS = [SaveReweighted if step is SaveCells else step for step in editions.STEPS]
