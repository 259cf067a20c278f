"""Queries to OpenSim, run as a script so that its own ezc3d does not meet Winded's."""

import sys

import numpy as np
import opensim


def poses(model_file, coordinates_file):
    """Every body's frame, at the model's zero pose and then at each row."""
    model = opensim.Model(model_file)
    state = model.initSystem()
    storage = opensim.Storage(coordinates_file)
    if storage.isInDegrees():
        model.getSimbodyEngine().convertDegreesToRadians(storage)
    labels = _listed(storage.getColumnLabels())[1:]
    vectors = [storage.getStateVector(row) for row in range(storage.getSize())]
    rows = np.array([_listed(vector.getData()) for vector in vectors])
    coordinates = [c for c in model.getCoordinateSet() if c.getName() in labels]
    bodies, frames = list(model.getBodySet()), []
    for coordinate in coordinates:
        coordinate.setLocked(state, False)
        coordinate.setClamped(state, False)
    for row in [0 * rows[0], *rows]:
        for coordinate in coordinates:
            coordinate.setValue(state, row[labels.index(coordinate.getName())], False)
        model.realizePosition(state)
        frames.append([_frame(body.getTransformInGround(state)) for body in bodies])
    return {
        "names": [body.getName() for body in bodies],
        "times": [vector.getTime() for vector in vectors],
        "frames": frames,
        "mass": model.getTotalMass(state),
    }


def _listed(array):
    return [array.get(index) for index in range(array.getSize())]


def _frame(transform):
    turn = transform.R().convertRotationToQuaternion()
    return [*transform.p().to_numpy(), *(turn.get(i) for i in range(4))]


def tables(*files):
    """Each file's columns, as both of OpenSim's readers see them."""
    found = {}
    for index, file in enumerate(files):
        table = opensim.TimeSeriesTable(file)
        storage = opensim.Storage(file)
        rows = [_listed(storage.getStateVector(row).getData()) for row in range(storage.getSize())]
        assert _listed(storage.getColumnLabels())[1:] == list(table.getColumnLabels())
        assert np.allclose(rows, table.getMatrix().to_numpy())
        found[f"{index}:time"] = table.getIndependentColumn()
        for label in table.getColumnLabels():
            found[f"{index}:{label}"] = table.getDependentColumn(label).to_numpy()
    return found


def loads(model_file, coordinates_file, loads_file):
    """OpenSim's own inverse dynamics, under those external loads."""
    times = opensim.TimeSeriesTable(coordinates_file).getIndependentColumn()
    tool, skipped = opensim.InverseDynamicsTool(), opensim.ArrayStr()
    skipped.append("Muscles")
    tool.setModelFileName(model_file)
    tool.setCoordinatesFileName(coordinates_file)
    tool.setExternalLoadsFileName(loads_file)
    tool.setExcludedForces(skipped)
    tool.setStartTime(times[0])
    tool.setEndTime(times[-1])
    tool.setResultsDir(".")
    tool.setOutputGenForceFileName("solved.sto")
    tool.run()
    return tables("solved.sto")


if __name__ == "__main__":
    opensim.Logger.removeFileSink()
    opensim.Logger.setLevelString("off")
    task = {"poses": poses, "tables": tables, "loads": loads}[sys.argv[1]]
    np.savez(sys.argv[-1], **task(*sys.argv[2:-1]))
