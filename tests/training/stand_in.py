"""A stand-in for a GPU: its tensors claim the `meta` device, hold real numbers, and refuse to mix with the CPU's."""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

aten = torch.ops.aten
DEVICE = torch.device("meta")
TRANSFERS = (aten._to_copy.default, aten.copy_.default)
INDEXING = (aten.index.Tensor, aten.index_put_.default, aten.index_put.default)


class Remote(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, real):
        with torch.inference_mode(False):
            layout = {"strides": real.stride(), "storage_offset": real.storage_offset(), "dtype": real.dtype}
            made = torch.Tensor._make_wrapper_subclass(cls, real.shape, device=DEVICE, **layout)
        made.real_ = real
        return made

    @classmethod
    def __torch_dispatch__(cls, operation, types, arguments=(), keywords=None):
        keywords = dict(keywords or {})
        if operation.overloadpacket is aten.to:  # which inference mode leaves whole
            with StandIn():
                return operation.decompose(*arguments, **keywords)
        given = [each for each in tree_leaves((arguments, keywords)) if isinstance(each, torch.Tensor)]
        remote = any(isinstance(each, Remote) for each in given)
        may_mix = operation in TRANSFERS or (operation in INDEXING and isinstance(arguments[0], Remote))
        if remote and not may_mix and any(not isinstance(each, Remote) and each.dim() for each in given):
            raise RuntimeError(f"{operation} was given tensors on two devices")
        if keywords.get("device") is not None:
            remote, keywords["device"] = keywords["device"] == DEVICE, torch.device("cpu")
        owners = {id(getattr(each, "real_", each)): each for each in given}
        arguments, keywords = tree_map_only(Remote, lambda each: each.real_, (arguments, keywords))

        def placed(result):
            return owners[id(result)] if id(result) in owners else Remote(result) if remote else result

        return tree_map_only(torch.Tensor, placed, operation(*arguments, **keywords))

    def tolist(self):
        return self.real_.tolist()

    def __deepcopy__(self, memo):
        copied = Remote(self.real_.clone()).requires_grad_(self.requires_grad)
        vars(copied).update(vars(self) | {"real_": copied.real_})
        return copied


class StandIn(TorchDispatchMode):
    def __torch_dispatch__(self, *call):
        return Remote.__torch_dispatch__(*call)
