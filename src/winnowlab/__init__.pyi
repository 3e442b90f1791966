from . import methods as methods
from . import stats as stats
from .core.errors import InputError as InputError
from .data.dataset import Dataset as Dataset
